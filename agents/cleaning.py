"""Finding the translation in a reply. Whatever the source itself holds is never taken for chatter."""

from functools import cache

import regex

from ..core.languages import LanguagePair
from ..core.traps import OWN_WORDING
from .reply_markup import unfenced, unwrapped, without_thoughts

__all__ = ["clean_translation", "unwrapped", "without_thoughts"]

_ASSENT = r"(?:sure(?: thing)?|certainly|of course|absolutely|ok(?:ay)?|all ?right|no problem)"
_HERE_IS = r"(?:here|below)(?: is|['’]s| it is| you go)"
_ANNOUNCEMENT = regex.compile(
    rf"(?i)\W*(?:{_ASSENT}\W*|(?:{_ASSENT}\W+)?"
    rf"(?:{_HERE_IS}|i(?:['’]ll| will| can|['’]d| would))\b.*translat.*"
    r"|#+ .*translation\W*|(?:\w+ )?translation\W*)"
)
_NOTE_LABEL = r"(?:translator['’]?s? )?(?:notes?|explanation|n\.?b\.?|literal(?:ly| translation)|lit\.)[*_]*:"
_NOTE = regex.compile(rf"(?i)[(\[*_#> ]*{_NOTE_LABEL}")
_AFTERWORD = regex.compile(
    r"(?i)\W*(?:let me know|(?:i )?hope (?:this|that|it) helps|feel free|(?:please )?note that|alternative"
    r"|(?:this|the|my) (?:\w+ )?translation|i (?:have )?translated)|\s*[-*_]{3,}\s*$"
)
_BRACKETED_NOTE = regex.compile(
    r"(?i)(?<![\s*_])[\s*_]*+[(\[]\s*(?:translator['’]?s? )?"
    r"(?:note|literal(?:ly)?|lit\.|translated from)[:,\s](?:[^()\[\]]|\([^()]*\))*[)\]][*_]*\Z"
)
_RUN_ON_NOTE = regex.compile(rf"(?i)(?<=\p{{Sentence_Terminal}}\W?) +[*_]*{_NOTE_LABEL}.*\Z")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}+(?!\d)")
_COLON = regex.compile("[:：]")
_BRACKET = regex.compile(r"[(\[（]")
_FENCED = regex.compile(r"```[^\n`]*\n(.*?)```", regex.DOTALL)
_SHORT_SHARE = 0.7
_MOST_LEAD_INS = 3


def clean_translation(reply: str, source: str, languages: LanguagePair, reasoning: bool = False) -> str:
    text = without_thoughts(reply, source).replace("\r\n", "\n").replace("\r", "\n")
    if reasoning:
        text = _conclusion(text, source, languages)
    # Either may hold the other.
    for _ in range(2):
        text = unfenced(_without_lead_in(text, source, languages), source)
    text = _without_afterword(text, source, languages)
    if _has_more(_BRACKET, text, source):
        text = _BRACKETED_NOTE.sub("", text) or text
    if _has_more(_COLON, text, source) and _has_more(_SENTENCE_END, f"{text}.", source):
        text = _RUN_ON_NOTE.sub("", text)
    return unwrapped(text, source)


def _has_more(mark: "regex.Pattern[str]", text: str, other: str) -> bool:
    return len(mark.findall(text)) > len(mark.findall(other))


def _filled_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


@cache
def _label(languages: LanguagePair) -> "regex.Pattern[str]":
    """Words that announce the translation on its own line, up to their colon."""
    names = f"(?:{regex.escape(languages.source.name)}|{regex.escape(languages.target.name)})"
    target = regex.escape(languages.target.name)
    return regex.compile(
        rf"(?i)[*_#\s]*(?:{_ASSENT}\W+)?(?:{_HERE_IS}[*_]*(?=:)|(?:{_HERE_IS} )?(?:the |your |my |an? )?"
        rf"(?:(?:final|corrected|possible|best|{names}|to)[ -])*"
        r"(?:translat(?:ion|ed(?: \w+)?)(?: (?:of|from|in|into|to|for) [^:\n]{1,60}?| \([^:\n]{1,40}\))?"
        rf"|(?:in )?{target}(?: version| text)?)(?: is| would be| reads)?(?: as follows)?"
        r"|(?:final )?answer|output|assistant)[*_]*[:：][*_]*\s*"
    )


@cache
def _in_a_sentence(languages: LanguagePair) -> "regex.Pattern[str]":
    """`The translation is "…".` and `"…" means "…" in English.`, with the source replaced by a blank."""
    into = rf"(?: (?:in|into|to) {regex.escape(languages.target.name)})?"
    return regex.compile(
        rf"(?i)(?:(?:the |my )?(?:\w+ )?translation\b[^\n]{{0,60}}? (?:is|would be)"
        rf"|[^\n]{{0,40}}\0\W{{0,3}}{into} (?:translates (?:to|as)|is translated as|means|is)){into}:?\s*"
        rf'(?P<text>["“][^\n]+["”]){into}\.?(?:\n.*)?',
        regex.DOTALL,
    )


def _without_lead_in(text: str, source: str, languages: LanguagePair) -> str:
    for _ in range(min(len(_filled_lines(text)) - len(_filled_lines(source)), _MOST_LEAD_INS)):
        first, rest = text.partition("\n")[::2]
        if not _is_lead_in(first.strip(), text, source, languages):
            break
        text = rest.strip()
    # With no quotation in the source, one in such a sentence can only be the translation.
    if not regex.search(r"(?!['’])\p{Quotation_Mark}", source) and (
        sentence := _in_a_sentence(languages).fullmatch(text.replace(source, "\0", 1) if source else text)
    ):
        return sentence["text"].replace("\0", source)
    label = _label(languages).match(text)
    return text[label.end() :] if label and _has_more(_COLON, text, source) else text


def _is_lead_in(line: str, text: str, source: str, languages: LanguagePair) -> bool:
    """Asked only of the first line of a reply that has more lines than its source."""
    label, _, echoed = line.replace("*", "").partition(": ")
    if unwrapped(echoed) == source and label in (languages.source.name, "Source", "Original"):
        return True
    if line.rstrip("*_ ").endswith((":", "：")):
        return _has_more(_COLON, text, source) or "translat" in line.lower()
    rest = text.partition("\n")[2].strip()
    # "Of course!" may be the whole translation, with a remark after it.
    is_answer = _is_afterword(rest, languages) or (
        len(source) < 2 * len(line) and "translat" not in line.lower()
    )
    return bool(_ANNOUNCEMENT.fullmatch(line)) and not is_answer and not _is_split(text, source)


def _is_split(text: str, source: str) -> bool:
    """Whether the lines together have no more sentences than the source, so that none was added."""
    return bool(_SENTENCE_END.search(text.partition("\n")[0])) and not _has_more(_SENTENCE_END, text, source)


def _conclusion(text: str, source: str, languages: LanguagePair) -> str:
    """The answer that ends a chain of thought."""
    lines, wanted = _filled_lines(text), len(_filled_lines(source))
    if len(lines) <= wanted:
        return text
    cue = (
        rf"(?im)^[^:\n]{{0,80}}?(?:translat|\b{regex.escape(languages.target.name)}\b)[^:\n]{{0,80}}:[*_]*\s*"
    )
    if labels := [label for label in regex.finditer(cue, text) if text[label.end() :]]:
        return text[labels[-1].end() :]
    blocks = _FENCED.findall(text) if "```" not in source else []
    return str(blocks[-1]).strip() if blocks else "\n".join(lines[-wanted:])


def _is_afterword(line: str, languages: LanguagePair) -> bool:
    turn_labels = (f"{languages.source.name}:", f"{languages.target.name}:")
    return any(kind.match(line) for kind in (_NOTE, _AFTERWORD, OWN_WORDING)) or line.startswith(turn_labels)


def _without_afterword(text: str, source: str, languages: LanguagePair) -> str:
    """Lines beyond the source's number are kept only while the translation is plainly unfinished."""
    allowed = len(_filled_lines(source))
    for number, line in enumerate(regex.finditer(r"(?m)^[^\S\n]*+\S.*", text)):
        before = text[: line.start()]
        if number < allowed:
            is_extra = number and _NOTE.match(line[0]) and _has_more(_COLON, f"{before}:", source)
        else:
            is_extra = number and (_is_afterword(line[0], languages) or not _is_unfinished(before, source))
        if is_extra:
            text = before
            break
    return (text if allowed > 1 else " ".join(map(str.strip, _filled_lines(text)))).strip()


def _is_unfinished(text: str, source: str) -> bool:
    """After an empty line, it takes both signs."""
    signs = _has_more(_SENTENCE_END, source, text), len(text) < _SHORT_SHARE * len(source)
    return all(signs) if text.endswith("\n\n") else any(signs)
