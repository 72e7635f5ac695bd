"""Placeholders: the parts of a segment that a program reads, and that a translation must keep as they are."""

from collections import Counter
from itertools import count, pairwise

import regex

from .words import has_letter

_CONVERSION = r"[\-+#0'_]{0,3}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh?|ll?|[Lzjt])?[a-zA-Z@]"
# After a number, a per cent sign may carry a suffix: 20%ige, 20 %-os.
_SUFFIX = r"(?<=\d)%(?![sd]\b|\d+\$|0\d|\()|(?<=\d\s)%(?![hlz]l?[dux])(?:-|[a-z])[a-z]"
_NAME = r"[a-zA-Z_][a-zA-Z0-9_]*"
_KINDS = (
    r"(?<![\p{LC}`])(?:`[^`\s](?:[^`\n]{0,500}[^`\s])?`|``[^\n]{1,500}?(?<!\s)``|`` [^\n]{1,500}? ``)",
    r"(?:[a-zA-Z]{2,12}://|www\.)[[!-~\p{LC}]--[\"'<>`]]*[\p{LC}0-9/=#}]",
    r"[a-zA-Z0-9._+\-]{1,64}+@[a-zA-Z0-9\-]+(?:\.[a-zA-Z0-9\-]+)*\.[a-zA-Z]{2,}",
    rf"%%|(?=%)(?!{_SUFFIX})%(?:[A-Z][A-Z_]{{2,}}%?|L\d|(?:\d{{1,2}}\$|\(\w+\))?{_CONVERSION})",
    r"(?<!(?<!%\d?)\d)%\d{1,2}(?![.,]?\d)",
    r"\{\{[^{}]{0,80}\}\}|[$%]?\{[^{}\s]{0,80}\}|\{ [$\-][\w\-]{1,80} \}|\{%[^{}]{1,200}%\}",
    r"\{\w{1,80}, *(?:(?:number|date|time)[^{}]{0,80}\}|(?:plural|select|selectordinal|choice),)",
    # Not the dollars of US$, 10 $US or Ke$ha.
    rf"(?<![\p{{LC}}\d]|\d\s)\$(?:{_NAME}|\({_NAME}\))",
    r"</?(?:[a-zA-Z][a-zA-Z0-9_:.\-]{0,80}|\d{1,2})(?:\s[^<>=]{0,80}\w=[^<>]{0,2000}|\s*/?)>",
    r"&(?:[a-zA-Z][a-zA-Z0-9]{1,30}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});|\\[nt]",
)
PLACEHOLDER_PATTERN = "|".join(_KINDS)
"""For `regex.V1`."""

_PLACEHOLDER = regex.compile(PLACEHOLDER_PATTERN, regex.V1)
_MAY_HAVE_ANY = regex.compile(r"[`@%{$<&\\]|://|www\.").search
_UNNUMBERED = regex.compile(rf"%%(*SKIP)(*FAIL)|%(?!\d+\$){_CONVERSION}|\{{(?:[:!][^{{}}]*)?\}}")
_IS_DATE_FIELD = regex.compile(r"%[\-_0]?[BHMYy]").fullmatch
_IS_BARE_NUMBER = regex.compile(r"%\d+").fullmatch
_TAG = regex.compile(r"<(/?)([^\s/>]+)")
_QUOTES = ("&quot;", "&apos;", "&#39;")

Span = tuple[int, int]


def placeholder_spans(text: str) -> list[Span]:
    if not _MAY_HAVE_ANY(text):
        return []
    found = list(_PLACEHOLDER.finditer(text))
    # Arguments are counted from the first, so a lone %50 is a percentage, as Turkish and Basque write it.
    has_arguments = any(each[0] in ("%0", "%1", "%2") for each in found)
    found = [each for each in found if has_arguments or not _IS_BARE_NUMBER(each[0])]
    # Escaped quotation marks alone are no markup, but a trace of text that was copied from the web.
    return [] if all(each[0] in _QUOTES for each in found) else [each.span() for each in found]


def placeholders_in(text: str) -> list[str]:
    """In the order of the text, with repeats."""
    return split_at_placeholders(text)[1::2]


def split_at_placeholders(text: str) -> list[str]:
    """Prose and placeholders by turns. It begins and ends with prose, which may be empty."""
    edges = [0, *(edge for span in placeholder_spans(text) for edge in span), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


def is_only_placeholders(text: str) -> bool:
    """Whether placeholders, and perhaps marks and digits, are all that there is."""
    pieces = split_at_placeholders(text)
    return len(pieces) > 1 and not any(map(has_letter, pieces[::2]))


def are_intact(source: str, target: str) -> bool:
    """Whether the target has the source's placeholders and no others, arranged so that they still work."""
    theirs, ours = split_at_placeholders(source), split_at_placeholders(target)
    if len(theirs) == 1:
        return all(_is_percentage(each, source) for each in ours[1::2])
    return (
        Counter(theirs[1::2]) == Counter(ours[1::2])
        and _unnumbered(theirs) == _unnumbered(ours)
        and _nesting(theirs) == _nesting(ours)
        and not _has_stray_signs(theirs, ours)
    )


def with_numbered_arguments(text: str) -> str:
    """`%s %d` as `%1$s %2$d`, which is how a translator changes their order where a program allows it."""
    numbers, pieces = count(1), split_at_placeholders(text)
    pieces[1::2] = [
        f"%{next(numbers)}${each[1:]}" if each[0] == "%" and _UNNUMBERED.fullmatch(each) else each
        for each in pieces[1::2]
    ]
    return "".join(pieces)


def _is_percentage(placeholder: str, source: str) -> bool:
    """Whether %1 is only the translation of 1%."""
    return bool(_IS_BARE_NUMBER(placeholder) and regex.search(rf"(?<!\d){placeholder[1:]}\s?%", source))


def _unnumbered(pieces: list[str]) -> list[str]:
    """Those that a program fills in their order, also inside a tag or an address. A date's are free."""
    found = [each for placeholder in pieces[1::2] for each in _UNNUMBERED.findall(placeholder)]
    return [] if any(map(_IS_DATE_FIELD, found)) else found


def _nesting(pieces: list[str]) -> Counter[tuple[str, str, bool]]:
    """Each pair of tags, with the tag around it and whether it holds anything. Others may stand anywhere."""
    tags = [(place, tag) for place in range(1, len(pieces), 2) if (tag := _TAG.match(pieces[place]))]
    paired = {tag[2] for _, tag in tags if tag[1]}
    pairs: Counter[tuple[str, str, bool]] = Counter()
    opened = [("", "", 0)]
    for place, tag in tags:
        if not tag[1] and tag[2] in paired and not tag.string.endswith("/>"):
            opened.append((tag[2], tag.string, place))
        elif tag[1] and tag[2] == opened[-1][0]:
            _, opening, start = opened.pop()
            pairs[opening, opened[-1][1], place > start + 2 or bool(pieces[place - 1].strip())] += 1
    return pairs


def _has_stray_signs(theirs: list[str], ours: list[str]) -> bool:
    """In a format string, one more bare % or a lone brace is a fault too."""
    before, after = "".join(theirs[::2]), "".join(ours[::2])
    kinds = {placeholder[0] for placeholder in theirs[1::2] if not _IS_BARE_NUMBER(placeholder)}
    return ("%" in kinds and after.count("%") > before.count("%")) or (
        "{" in kinds and any(after.count(brace) != before.count(brace) for brace in "{}")
    )
