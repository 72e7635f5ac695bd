"""Markdown's inline markup as codes. The parser tells no places in a line, so it only checks the result."""

from collections.abc import Container, Iterator

import regex
from markdown_it.common.utils import normalizeReference

from ...core.placeholders import split_at_placeholders
from ..inline import ALONE, CLOSES, OPENS, Code

_MARKUP = regex.compile(
    r"""
    (?P<alone>
        \\[[:punct:]\n] | (?<![ ])[ ]{2,}+\n
      | (?<!`)(?P<ticks>`++) .+? (?<!`)(?P=ticks)(?!`)
      | <(?P<tag>code|kbd|samp)\b .{0,500}? </(?P=tag)> | <!-- .{0,2000}? --> | <[^\s<>]*?[:@][^\s<>]*+>
      | \[\^[^\]\s]++\] | \[\[[^\[\]\n]++\]\] | \{\{[^{}]++\}\} | \{%[^{}]+%\}
      | \$(?=[^\s\d$])[^$\n]++(?<!\s)\$(?!\d)
    )
    | (?P<verbatim> </?[a-zA-Z][^<>]*+> | \bhttps?://[^\s<>\[\]]*[\w/](?<!_) )
    | (?P<link> !?\[ )
    | \] (?: (?P<round>\( (?: \\. | <[^<>\n]*+> | (?<=\s)"[^"]*+" | [^()\\] | \([^()]*+\) )*+ \))
           | \[(?P<label>[^\[\]]*+)\] )?
    | (?P<emphasis> \*++ | _++ | ~~ )
    """,
    regex.VERBOSE | regex.DOTALL,
)
_MAX_NESTING = 20
_SPECIAL = regex.compile(r"[\\`*_\[\]<~]")
_BLOCK_START = regex.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[-+#>=]))", regex.MULTILINE)


def parts_of(text: str, references: Container[str]) -> Iterator[str | Code[str]]:
    """`references` are the labels that the document defines."""
    parts: list[str | Code[str]] = []
    opened: list[tuple[int, regex.Match[str]]] = []
    end = 0
    while found := _MARKUP.search(text, end):
        parts.append(text[end : found.start()])
        mark, end = found[0], found.end()
        part: str | Code[str] = Code(mark, ALONE) if found["alone"] else mark
        opening = None
        if mark[0] == "]" and (opening := _last(opened, ("[", "!["))):
            label = found["label"] or text[opening[1].end() : found.start()]
            if not found["round"] and normalizeReference(label) not in references:
                opening, part, end = None, "]", found.start() + 1
            elif not (found["round"] or found["label"]):
                mark = f"][{label}]"  # Its text was its label, and is about to be translated.
        elif found["emphasis"] and _flanks(text, found.start() - 1, end, mark):
            opening = _last(opened, (mark,))
        if opening:
            parts[opening[0]] = Code(opening[1][0], OPENS, end)
            part = Code(mark, CLOSES, end)
        elif found["link"] or (found["emphasis"] and _flanks(text, end, found.start() - 1, mark)):
            opened.append((len(parts), found))
        parts.append(part)
    yield from (*parts, text[end:])


def escaped(text: str) -> str:
    """Prose that Markdown takes for nothing else."""
    pieces = split_at_placeholders(text)
    pieces[::2] = [_SPECIAL.sub(r"\\\g<0>", prose) for prose in pieces[::2]]
    return "".join(pieces)


def without_block_starts(text: str) -> str:
    """A paragraph whose lines cannot be taken for list items, headings or quotations."""
    return _BLOCK_START.sub(r"\g<0>\\", text)


def _last(
    opened: list[tuple[int, "regex.Match[str]"]], marks: Container[str]
) -> tuple[int, "regex.Match[str]"] | None:
    """Take the innermost opening with one of these marks, and give up those inside it."""
    for depth in reversed(range(max(len(opened) - _MAX_NESTING, 0), len(opened))):
        if opened[depth][1][0] in marks:
            opening = opened[depth]
            del opened[depth:]
            return opening
    return None


def _flanks(text: str, inner: int, outer: int, mark: str) -> bool:
    """Whether a mark hugs the text on its inner side. An underscore inside a word is only a letter."""
    is_in_word = mark[0] == "_" and text[max(outer, 0) : outer + 1].isalnum()
    return bool(text[max(inner, 0) : inner + 1].strip()) and not is_in_word
