"""Taking a model's markup off its reply. Markup that the source has itself is text, and stays."""

import regex

_THOUGHT_MARKS = (
    *((f"<{tag}>", f"</{tag}>") for tag in ("think", "thinking", "thought", "reasoning", "seed:think")),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
)
_TOKEN = r"<[|｜][^\s<>]{1,40}[|｜]>|<(?:start|end)_of_turn>|<turn\|>|<[be]os>|</?s>|\[/?INST\]"
_STOP_TOKEN = regex.compile(_TOKEN)
_TURN_OPENING = regex.compile(rf"(?:\s*({_TOKEN})(?:(?:assistant|model)(?=[\n<]))?)+")
_ENCLOSURES = tuple(
    regex.compile(pattern, regex.DOTALL)
    for pattern in (
        r"(?P<mark>```+)(?:[^\n`]{0,20}\n)?(?P<text>.*?)(?:\n?(?P=mark)(?:\n.*)?)?",
        r'(?P<mark>"""+)(?P<text>.*?)(?P=mark)(?:\n.*)?',
        r"(?P<mark><(?P<tag>translation|answer|output)>)(?P<text>.*?)(?:</(?P=tag)>.*)?",
    )
)
_WRAPPERS = (
    *((mark, mark) for mark in ('"', "'", "”", "`", "**", "*")),
    *zip("“‘«»„„「『", "”’»«“”」』", strict=True),
)
# An apostrophe may open a word, so it shows a quotation only with its partner.
_QUOTED = regex.compile(r"(?!['’])[\p{Quotation_Mark}`*\p{Pd}]|['’].*['’](?!\w)", regex.DOTALL)


def without_thoughts(reply: str, source: str = "") -> str:
    """The reply without thinking blocks or leaked stop tokens. An unclosed block leaves nothing."""
    for opening, closing in _THOUGHT_MARKS:
        if closing in reply and opening not in source and closing not in source:
            block = f"{regex.escape(opening)}.*?{regex.escape(closing)}"
            reply = regex.sub(block, "", reply, flags=regex.DOTALL)
        # Some templates open the block for the model. Thoughts may quote the source, marks and all.
        if (extra := reply.count(closing) - source.count(closing)) > 0:
            reply = reply.split(closing, extra)[-1]
        if reply.count(opening) > source.count(opening):
            is_whole = reply.lstrip().startswith(opening) and not source.startswith(opening)
            reply = "" if is_whole else reply.rsplit(opening, reply.count(opening) - source.count(opening))[0]
    if (turn := _TURN_OPENING.match(reply)) and not any(token in source for token in turn.captures(1)):
        reply = reply[turn.end() :]
    for token in _STOP_TOKEN.finditer(reply):
        if reply.count(token[0], 0, token.end()) > source.count(token[0]):
            return reply[: token.start()].strip()
    return reply.strip()


def unfenced(text: str, source: str) -> str:
    """What a code fence or an answer's tags enclose, if the text opens with one."""
    for enclosure in _ENCLOSURES:
        found = enclosure.fullmatch(text)
        if found and found["mark"] not in source:
            return found["text"].strip()
    if text.startswith("```") and text.endswith("\n```") and text.count("```") == source.count("```") + 2:
        return text.partition("\n")[2].removesuffix("```").strip()
    return text


def unwrapped(text: str, source: str = "") -> str:
    """Without quotation marks or emphasis that were put around the whole."""
    if _QUOTED.match(source):
        return text
    for opening, closing in _WRAPPERS:
        body = text.removesuffix(".")
        inner = body[len(opening) : -len(closing)].strip()
        if (
            inner
            and body.startswith(opening)
            and body.endswith(closing)
            and _is_one_span(inner, opening, closing)
        ):
            stop = text[len(body) :] if inner[-1].isalnum() else ""
            return unwrapped(inner + stop, source)
    return text


def _is_one_span(inner: str, opening: str, closing: str) -> bool:
    """Not so for `"Yes" and "no"`, whose first inner mark closes. An apostrophe within a word is no mark."""
    word_end = r"(?!\w)" if closing in "'’" else ""
    marks = regex.findall(rf"(?<!\w)({regex.escape(opening)})(?=\w)|{regex.escape(closing)}{word_end}", inner)
    return not marks or (bool(marks[0]) and len(marks) % 2 == 0)
