"""Finding the translation in a reply. Whatever the source itself holds is never taken for chatter."""

import regex

from ..core.languages import LanguagePair

_STOP_TOKEN = regex.compile(r"<\|[\w-]+\|>|</s>|<end_of_turn>|<eos>")
_THOUGHT_TAGS = ("think", "thinking", "reasoning")
_FENCED = regex.compile(r"```[^\n`]*\n(.*?)(?:```|\Z)", regex.DOTALL)
_NOTE = regex.compile(r"[(\[*_ ]*(?:translator'?s? )?(?:notes?|explanation|n\.?b\.?)[*_]*:", regex.IGNORECASE)
_INLINE_NOTE = regex.compile(
    r"\s*[(\[]\s*(?:note|literally|lit\.)[:\s][^()\[\]]*[)\]]\s*\Z", regex.IGNORECASE
)
_WRAPPERS = (('"', '"'), ("“", "”"), ("«", "»"), ("„", "“"), ("`", "`"), ("**", "**"))
_QUOTATION_MARK = regex.compile(r"[\p{Quotation_Mark}`*\p{Pd}]")


def without_thoughts(reply: str, source: str = "") -> str:
    """The reply without thinking blocks or leaked stop tokens. An unclosed block leaves nothing."""
    for tag in _THOUGHT_TAGS:
        opening, closing = f"<{tag}>", f"</{tag}>"
        if reply.count(closing) > source.count(closing):
            reply = reply.partition(closing)[2]
        if reply.count(opening) > source.count(opening):
            reply = reply.rpartition(opening)[0]
    for token in _STOP_TOKEN.finditer(reply):
        if token[0] not in source:
            return reply[: token.start()].strip()
    return reply.strip()


def unwrapped(text: str, source: str = "") -> str:
    """Without quotation marks or emphasis that were put around the whole."""
    if _QUOTATION_MARK.match(source):
        return text
    for opening, closing in _WRAPPERS:
        inner = text[len(opening) : -len(closing)]
        if (
            inner
            and text.startswith(opening)
            and text.endswith(closing)
            and opening not in inner
            and closing not in inner
        ):
            return inner.strip()
    return text


def clean_translation(reply: str, source: str, languages: LanguagePair, reasoning: bool = False) -> str:
    text = without_thoughts(reply, source).replace("\r\n", "\n").replace("\r", "\n")
    if "```" not in source and (fenced := _FENCED.search(text)):
        text = fenced[1].strip()
    text = _conclusion(text, source, languages) if reasoning else _without_lead_in(text, source, languages)
    text = _without_afterword(text, source, languages)
    if not source.endswith((")", "]", "）")):
        text = _INLINE_NOTE.sub("", text)
    return unwrapped(text, source)


def _lead_in(languages: LanguagePair) -> "regex.Pattern[str]":
    name = regex.escape(languages.target.name)
    return regex.compile(
        rf"^[^:\n]{{0,80}}?(?:translat|\b{name}\b)[^:\n]{{0,80}}:[*_]*\s*", regex.IGNORECASE | regex.MULTILINE
    )


def _colons(text: str) -> int:
    return text.count(":") + text.count("：")


def _without_lead_in(text: str, source: str, languages: LanguagePair) -> str:
    first, _, rest = text.partition("\n")
    if rest.strip() and text.count("\n") > source.count("\n"):
        is_echo = first.strip() == f"{languages.source.name}: {source}"
        if is_echo or (
            first.rstrip("*_ ").endswith(":") and not source.partition("\n")[0].rstrip().endswith((":", "："))
        ):
            text = rest.strip()
    name = regex.escape(languages.target.name)
    label = regex.match(
        rf"[*_#\s]*(?:(?:sure|certainly|of course|ok(?:ay)?)\W+)?(?:here(?: is|'s|’s) )?"
        r"(?:the |your |my |an? )?(?:(?:final|corrected) )?"
        rf"(?:(?:{name} )?translat(?:ion|ed text)(?: (?:in|into|to) {name})?|(?:in )?{name})"
        r"(?: is)?[*_]*:[*_]*\s*",
        text,
        regex.IGNORECASE,
    )
    return text[label.end() :] if label and _colons(text) > _colons(source) else text


def _conclusion(text: str, source: str, languages: LanguagePair) -> str:
    """The answer that ends a chain of thought."""
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) <= source.count("\n") + 1:
        return _without_lead_in(text, source, languages)
    labels = [label for label in _lead_in(languages).finditer(text) if text[label.end() :]]
    return text[labels[-1].end() :] if labels else "\n".join(lines[-source.count("\n") - 1 :])


def _without_afterword(text: str, source: str, languages: LanguagePair) -> str:
    """Lines beyond the source's number are kept only while they carry the translation on."""
    lines = text.split("\n")
    allowed = source.count("\n") + 1
    kept = lines[:allowed]
    turn_labels = (f"{languages.source.name}:", f"{languages.target.name}:", "Clumsy:")
    for line in lines[allowed:]:
        if (allowed == 1 and not line.strip()) or _NOTE.match(line) or line.startswith(turn_labels):
            break
        kept.append(line)
    return (" ".join(line.strip() for line in kept) if allowed == 1 else "\n".join(kept)).strip()
