"""Long segments translated in chunks of a few sentences (Zhang et al. 2023, section 5)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from ..core.languages import LanguagePair
from ..core.pairs import Pair
from ..core.segments import Segment
from ..core.sentences import chunks, joined
from ..core.translations import BadCase, Translation, merged

Shown = Sequence[Sequence[Pair]] | None


def in_chunks(
    run: Callable[[Sequence[Segment], Shown], list[Translation]],
    languages: LanguagePair,
    size: int,
    known: Callable[[Segment], Translation | None],
    segments: Sequence[Segment],
    demonstrations: Shown,
) -> list[Translation]:
    """One that is `known` as a whole, or brings a draft of the whole, is not cut."""
    outlines = [
        [[each.source]]
        if each.draft or known(each)
        else [
            chunks(line, languages.source, size) if line.strip() else [] for line in each.source.split("\n")
        ]
        for each in segments
    ]
    parts = [
        [replace(segment, source=text) for line in lines for text in line]
        for segment, lines in zip(segments, outlines, strict=True)
    ]
    shown = demonstrations and [
        pairs for pairs, each in zip(demonstrations, parts, strict=True) for _ in each
    ]
    done = iter(run([piece for pieces in parts for piece in pieces], shown))
    return [
        _whole(segment.source, [list(islice(done, len(line))) for line in lines])
        for segment, lines in zip(segments, outlines, strict=True)
    ]


def _whole(source: str, lines: Sequence[Sequence[Translation]]) -> Translation:
    """It is as good as its worst chunk, and fails if any does."""
    parts = [part for line in lines for part in line]
    if len(parts) == 1:
        return parts[0]
    worst = merged(parts)
    text = "\n".join(joined([part.scored_text for part in line]) for line in lines)
    bad_case = next((part.bad_case for part in parts if part.bad_case), None)
    return replace(
        worst,
        source=source,
        target="" if worst.error else text,
        bad_case=BadCase(source, text, worst.reasons) if worst.error and worst.verdict else bad_case,
    )
