"""A Markdown file to translate: its headings, paragraphs and table cells. All else stays as it is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...core.errors import InputError
from ...core.segments import checked_segment
from ..editing import LINE_END, Edit, Original
from ..inline import Code, detokenized, tokenized
from ..passages import Document, Layout, Passage, UnfitError
from ..text import FilePath, read_bytes
from . import spans

MAX_CHARACTERS = 10_000_000
MAX_NESTING = 40
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=\S).*?\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
# What site generators and GitHub add: containers, alerts, task boxes, footnotes and anchors.
_DIRECTIVE = re.compile(r":::|!!! |\[![A-Z]+\]$")
_TEXT = re.compile(r"(?:\[[ xX]\] +|\[\^[^\]\s]+\]: *)?(.*?)(?: \{[#:][^{}\n]*\})?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Block:
    start: int
    end: int
    kind: str
    """paragraph, cell or title."""
    source: str
    codes: dict[str, Code[str]]
    line_break: str
    """With the indentation and the quotation marks that follow it."""


class MarkdownDocument(Document):
    layout = Layout.PROSE
    passages: list[Passage]

    def __init__(self, path: FilePath) -> None:
        self._original = Original(read_bytes(path), path)
        if len(self._original.text) > MAX_CHARACTERS:
            raise InputError(f"{path} is over Markdown's limit of {MAX_CHARACTERS:,} characters; split it.")
        self._parser = _parser()
        self._env: dict[str, Any] = {"references": {}}
        self._starts = [*(start for start, _ in self._original.lines()), len(self._original.text)]
        text = LINE_END.sub("\n", self._original.text)
        if front := _FRONT_MATTER.match(text):
            text = "\n" * front[0].count("\n") + text[front.end() :]
        tokens = _parser().disable("inline").parse(text, self._env)
        if any(token.level >= MAX_NESTING - 1 for token in tokens):
            raise InputError(f"{path} nests lists and quotations past the limit of {MAX_NESTING} levels.")
        self._blocks: list[_Block] = []
        self.passages = []
        self._cursor = 0
        for opening, token in pairwise(tokens):
            if token.type == "inline" and token.map and not token.content.startswith("$$"):
                self._take(token.content, token.map[0], _kind(opening))

    def fitted(self, position: int, target: str) -> str:
        block, source = self._blocks[position], self.passages[position].text
        # Emphasis counts only where it hugs its words.
        target = re.sub(
            r"((?:<g\d+>)++)( ++)", r"\2\1", re.sub(r"(?<! )( ++)((?:</g\d+>)++)", r"\2\1", target)
        )
        for escape in (str, spans.escaped):
            text = detokenized(target, source, block.codes, lambda code: code.markup, escape).strip()
            if block.kind == "cell":
                text = re.sub(r"(?<!\\)\|", r"\\|", text)
            elif block.kind == "paragraph" and not self._is_paragraph(text):
                text = spans.without_block_starts(text)
            is_in_place = block.kind != "paragraph" or self._is_paragraph(text)
            if is_in_place and self._markup_in(text) == self._markup_in(block.source):
                return text
        raise UnfitError("The translation would change the document's markup.")

    def written(self, targets: Iterable[str]) -> Iterator[bytes]:
        """A block that failed stays in the source language, and so keeps the document's shape."""
        edits = [
            Edit(block.start, block.end, target.replace("\n", block.line_break))
            for block, target in zip(self._blocks, targets, strict=True)
            if target
        ]
        yield self._original.encoded(self._original.edited(edits))

    def _take(self, content: str, first_line: int, kind: str) -> None:
        """Find a block's lines in the file's text, behind whatever marks their lists and quotations."""
        self._cursor = max(self._cursor, self._starts[first_line])
        lines = (content.replace("|", "\\|") if kind == "cell" else content).split("\n")
        places = []
        for number, line in enumerate(map(str.strip, lines), first_line + 1):
            if line:
                start = self._original.text.index(line, self._cursor)
                self._cursor = start + len(line)
                places.append((number, start, self._cursor))
        for is_directive, run in groupby(
            places, lambda each: bool(_DIRECTIVE.match(self._original.text, *each[1:]))
        ):
            if not is_directive:
                self._add(list(run), kind)

    def _add(self, lines: Sequence[tuple[int, int, int]], kind: str) -> None:
        raw, place = self._original.text, f"Line {lines[0][0]}"
        gaps = [raw[end:start] for (_, _, end), (_, start, _) in pairwise(lines)]
        breaks = ["  \n" if gap.startswith("  ") else "\n" for gap in gaps]
        whole = "".join(
            raw[start:end] + gap for (_, start, end), gap in zip(lines, [*breaks, ""], strict=True)
        )
        found = _TEXT.fullmatch(checked_segment(whole, place))
        if found and any(map(str.isalpha, found[1])):
            text, codes = tokenized(list(spans.parts_of(found[1], self._env["references"])))
            start, end = lines[0][1] + found.start(1), lines[-1][2] - (len(whole) - found.end(1))
            line_break = gaps[0].lstrip(" \t") if gaps else self._original.newline
            self._blocks.append(_Block(start, end, kind, found[1], codes, line_break))
            self.passages.append(Passage(place, text))

    def _is_paragraph(self, text: str) -> bool:
        blocks = [token.type for token in self._parser.parse(text)]
        return blocks == ["paragraph_open", "inline", "paragraph_close"]

    def _markup_in(self, text: str) -> Counter[tuple[str, str, str]]:
        children = self._parser.parseInline(text, self._env)[0].children or []
        return Counter(
            (token.type, repr(token.attrs), "" if token.type == "image" else token.content)
            for token in children
            if token.type not in ("text", "softbreak")
        )


def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])


def _kind(opening: Token) -> str:
    if opening.tag in ("th", "td"):
        return "cell"
    # An underlined heading begins its line, as a paragraph does.
    return "title" if opening.markup.startswith("#") else "paragraph"
