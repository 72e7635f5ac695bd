"""A mock model with three faults, each of which a certain rule in its instruction cures."""

from zlib import crc32

RULES = {
    "Translate every clause to its end.": lambda source, reference: reference[: len(reference) // 3].strip(),
    "Never repeat a phrase.": lambda source, reference: " ".join(reference.split()[:2] * 12),
    "Never copy the source.": lambda source, reference: source,
}
_FAULTY_ONE_IN = 6
_NOTICED_IN_TEN = 7
_QUOTED = 60


class RuleMock:
    """As student, it spoils a sixth of its translations for each rule that its instruction lacks.

    As writer, it does not know which optimizer asks. It keeps the rules that the prompt holds, and adds
    the rule for a fault with a chance of 0.7 if the prompt quotes an output that has that fault.
    """

    def __init__(self, server):
        self._references = server.references
        self._spoiled = {rule: set() for rule in RULES}

    def __call__(self, chat):
        if chat.source in self._references and not chat.is_rewrite:
            return self._translate(chat)
        prompt = "\n".join(message["content"] for message in chat.body["messages"])
        rules = [rule for rule in RULES if rule in prompt or self._notices(rule, prompt)]
        return " ".join(["Translate the Friulian text into English.", *rules])

    def _translate(self, chat):
        reference = self._references[chat.source]
        for number, (rule, spoil) in enumerate(RULES.items()):
            if crc32(chat.source.encode()) % _FAULTY_ONE_IN == number and rule not in chat.system:
                output = spoil(chat.source, reference)
                self._spoiled[rule].add((output[:_QUOTED], chat.source[:_QUOTED], reference[:_QUOTED]))
                return output
        return reference

    def _notices(self, rule, prompt):
        # An output that merely begins like its source or its reference must be there beside them.
        is_quoted = any(
            prompt.count(output) > (output == source) + (reference.startswith(output) and reference in prompt)
            for output, source, reference in list(self._spoiled[rule])
        )
        return is_quoted and crc32((rule + prompt).encode()) % 10 < _NOTICED_IN_TEN
