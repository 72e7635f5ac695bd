"""A passage cut into the segments that a model is given, and put together again from their translations.

What a model would only spoil stays behind: outer space, enclosing tags, bullets, line breaks and access keys.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from ..core.languages import Language
from ..core.placeholders import split_at_placeholders
from ..core.segments import Segment, checked_segment
from ..core.sentences import CHUNK_SENTENCES, chunks, joined, sentences, with_neighbours
from ..core.words import has_letter
from .accelerators import Accelerators, placeholder_positions
from .passages import Document, Layout, Passage

_ENCLOSED = regex.compile(r"(<([\w:-]++)[^<>]*+>)(.*)(</\2>)", regex.DOTALL).fullmatch
_GAP = regex.compile(r"(?<![ \t])([ \t]*+\n\s*+|[ \t]{3,}+| ?\t[ \t]*+)")
_BULLET = regex.compile(r"(?:[-*+•–]|\d{1,3}[.)]) ")
_OPTIONS = regex.compile(r"(?:--?[a-zA-Z?][\w-]*+(?:\[?=\S+| [A-Z<]\S*)?(?:, |$))+").fullmatch
_SPACE_BEFORE_WORD = regex.compile(r"(?<=\S) (?=\p{L})")
_FULL_LINE = 30
_HALF_A_WORD = 3


@dataclass(frozen=True, slots=True)
class _Run:
    """Running text, which was on one line or wrapped over several."""

    chunks: Sequence[str]
    breaks: Sequence[str] = ()
    key: str = ""
    is_remembered: bool = False
    """A person has translated it with its breaks and its key, and that is kept as it is."""


@dataclass(frozen=True, slots=True)
class Cut:
    parts: Sequence[str | _Run]
    segments: Sequence[Segment] = ()


class Cutter:
    def __init__(
        self,
        document: Document,
        language: Language,
        is_known: Callable[[str, str], bool],
        chunked: bool = True,
    ) -> None:
        """`is_known(text, context)` tells whether a person's translation will be reused."""
        self._layout = document.layout
        self._language = language
        self._is_known = is_known
        self._chunked = chunked
        marks = document.accelerator_marks
        self._accelerators = Accelerators(marks, [each.text for each in document.passages] if marks else [])

    def cut(self, passage: Passage) -> Cut:
        text = checked_segment(passage.text, passage.place)
        parts: list[str | _Run]
        if self._layout is Layout.LINES:
            parts = [_Run([text] if passage.draft else self._chunks(text, ""))]
        else:
            parts = self._parts(passage.text, passage.context)
        segments = [
            Segment(chunk, passage.draft, passage.context, passage.notes)
            for part in parts
            if isinstance(part, _Run)
            for chunk in part.chunks
        ]
        return Cut(parts, with_neighbours(segments) if len(segments) > 1 else segments)

    def mended(self, cut: Cut, targets: Sequence[str]) -> str:
        """The passage's translation, given one for each of its segments."""
        waiting = iter(targets)
        return "".join(
            part if isinstance(part, str) else self._mended(part, [next(waiting) for _ in part.chunks])
            for part in cut.parts
        )

    def _mended(self, run: _Run, targets: Sequence[str]) -> str:
        if run.is_remembered:
            return targets[0]
        text = joined([line for target in targets for line in regex.split(r"[\r\n]+", target)])
        return _wrapped(self._accelerators.put_back(text, "".join(run.chunks), run.key), run.breaks)

    def _parts(self, text: str, context: str) -> list[str | _Run]:
        opening, closing = [], []
        while True:
            core = text.strip()
            opening.append(text[: len(text) - len(text.lstrip())])
            closing.append(text[len(opening[-1]) + len(core) :])
            if self._layout is Layout.MESSAGES and self._is_known(core, context):
                return [*opening, _Run([core], is_remembered=True), *reversed(closing)]
            enclosed = _ENCLOSED(core)
            if not enclosed or enclosed[4] in enclosed[3]:
                return [*opening, *self._lines(core, context), *reversed(closing)]
            opening.append(enclosed[1])
            closing.append(enclosed[4])
            text = enclosed[3]

    def _lines(self, text: str, context: str) -> Iterator[str | _Run]:
        pieces = [*_split_outside_placeholders(text), "", ""]
        start = 0
        for end in range(1, len(pieces) - 1, 2):
            if not self._only_wraps(*pieces[end - 1 : end + 2]):
                yield from self._run(pieces[start:end], context)
                yield pieces[end]
                start = end + 1

    def _run(self, pieces: Sequence[str], context: str) -> Iterator[str | _Run]:
        text, breaks = joined(pieces[::2]), pieces[1::2]
        if _OPTIONS(text) or not any(map(has_letter, split_at_placeholders(text)[::2])):
            yield from pieces
            return
        bullet = found[0] if (found := _BULLET.match(text)) else ""
        text, key = self._accelerators.taken_out(text.removeprefix(bullet).strip())
        yield from (bullet, _Run(self._chunks(text, context), breaks, key))

    def _only_wraps(self, before: str, gap: str, after: str) -> bool:
        if gap.count("\n") != 1 or _BULLET.match(after) or not has_letter(after):
            return False
        if self._layout is Layout.PROSE:
            return True
        is_unfinished = before[-1:].isalnum() or before.endswith(",")
        return is_unfinished and after[0].isalpha() and (after[0].islower() or len(before) >= _FULL_LINE)

    def _chunks(self, text: str, context: str) -> list[str]:
        most = 1 if self._layout is Layout.PROSE else CHUNK_SENTENCES
        if not self._chunked or len(sentences(text, self._language)) <= most or self._is_known(text, context):
            return [text]
        return chunks(text, self._language, stands_alone=lambda sentence: self._is_known(sentence, context))


def _split_outside_placeholders(text: str) -> list[str]:
    """Text and gaps by turns."""
    taken = placeholder_positions(text)
    gaps = (gap.span() for gap in _GAP.finditer(text) if gap.start() not in taken)
    edges = [0, *(edge for span in gaps for edge in span), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


def _wrapped(text: str, breaks: Sequence[str]) -> str:
    """Over as many lines as the original, evenly, as far as it has spaces to break at."""
    if not breaks:
        return text
    taken = placeholder_positions(text)
    spaces = [found.start() for found in _SPACE_BEFORE_WORD.finditer(text) if found.start() not in taken]
    breaks = breaks[: len(spaces)]
    pieces, start, first = [], 0, 0
    for number, gap in enumerate(breaks, 1):
        ideal = len(text) * number // (len(breaks) + 1)
        first = bisect_left(spaces, ideal - _HALF_A_WORD, first, len(spaces) - len(breaks) + number - 1)
        pieces += [text[start : spaces[first]], gap]
        start, first = spaces[first] + 1, first + 1
    return "".join([*pieces, text[start:]])
