"""Plain text to translate: one segment a line, or paragraphs that are wrapped over several."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from .editing import LINE_END, Edit, Original
from .passages import Document, Layout, Passage
from .spool import Spool
from .text import FilePath, each_line, read_aligned, read_bytes


class LineDocument(Document):
    layout = Layout.LINES

    def __init__(self, path: FilePath, drafts: FilePath | None = None) -> None:
        lines, given = read_aligned(path, drafts) if drafts else (each_line(path), [])
        self.passages = Spool(
            Passage(f"Line {number + 1}", line, draft=given[number] if given else "")
            for number, line in enumerate(lines)
        )

    def written(self, targets: Iterable[str]) -> Iterator[bytes]:
        return (f"{target}\n".encode() for target in targets)


class WrappedDocument(Document):
    layout = Layout.PROSE
    passages: list[Passage]

    def __init__(self, path: FilePath) -> None:
        self._original = Original(read_bytes(path), path)
        self._spans, self.passages = [], []
        for has_text, group in groupby(
            enumerate(self._original.lines(), 1), lambda each: bool(each[1][1].strip())
        ):
            if has_text:
                numbers, lines = zip(*group, strict=True)
                start, end = lines[0][0], lines[-1][0] + len(lines[-1][1])
                self._spans.append((start, end))
                self.passages.append(
                    Passage(f"Line {numbers[0]}", LINE_END.sub("\n", self._original.text[start:end]))
                )

    def written(self, targets: Iterable[str]) -> Iterator[bytes]:
        """The lines of a paragraph that failed are left empty."""
        edits = [
            Edit(*span, (target or re.sub(r"[^\n]", "", passage.text)).replace("\n", self._original.newline))
            for span, passage, target in zip(self._spans, self.passages, targets, strict=True)
        ]
        yield self._original.encoded(self._original.edited(edits))
