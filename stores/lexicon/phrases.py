"""Phrase translations, extracted on demand from a sample of the aligned pairs (Lopez 2008)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from .corpus import UNLINKED, Provenance, Text
from .vocabulary import SLOT_IDS

TEACHER_WEIGHT = 0.5
NO_PAIRS: frozenset[int] = frozenset()

_SAMPLE = 60
_MOST_RENDERINGS = 12
_CACHED_PHRASES = 10_000
_NOISE = 0.03
_UNLINKED_REACH = 2
_MOST_EXTRA_TOKENS = 6

Phrase = tuple[int, ...]


@dataclass(slots=True)
class Rendering:
    """One translation of a phrase, with the layout of the first occurrence found."""

    tokens: Phrase
    origins: tuple[int | None, ...]
    """For each token, the place in the source phrase that it translates. A slot always has one."""
    spaced: tuple[bool, ...]
    weight: float = 0.0
    human: bool = False
    pair_ids: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Evidence:
    renderings: list[Rendering]
    """Best first. One without tokens says that the phrase went untranslated."""
    weight: float
    """Of all the phrase's occurrences, including those that gave no rendering."""
    whole: Rendering | None
    """The translation in the newest, most trusted pair whose whole source is this phrase."""
    pair_ids: frozenset[int]


_NO_EVIDENCE = Evidence([], 0, None, NO_PAIRS)


class _Occurrence(NamedTuple):
    position: int
    weight: float
    human: bool
    segment: int


class Phrases:
    def __init__(self, source: Text, target: Text, provenance: Provenance) -> None:
        self._source, self._target, self._provenance = source, target, provenance
        self._cached = lru_cache(_CACHED_PHRASES)(self._gather)

    def forget(self) -> None:
        self._cached.cache_clear()

    def evidence(self, phrase: Phrase, without: frozenset[int] = NO_PAIRS) -> Evidence:
        evidence = self._cached(phrase, NO_PAIRS)
        return evidence if without.isdisjoint(evidence.pair_ids) else self._gather(phrase, without)

    def whole(self, phrase: Phrase, without: frozenset[int]) -> Rendering | None:
        """The translation in the newest, most trusted pair whose whole source is this phrase."""
        found = self._occurrences((0, *phrase, 0), without)
        if not found:
            return None
        position, _, human, segment = max(
            found, key=lambda occurrence: (occurrence.human, occurrence.segment)
        )
        start, end = self._target.boundaries[segment : segment + 2]
        rendering = self._rendering(position + 1, start + 1, end)
        rendering.human, rendering.pair_ids = human, [self._provenance.ids[segment]]
        return rendering if rendering.tokens and _copies_slots(phrase, rendering) else None

    def is_withdrawn(self, target_token: int, without: frozenset[int]) -> bool:
        """Whether a target token came from pairs, all of which are removed or left out."""
        return self._target.count(target_token) > 0 and not any(
            self._counts(self._target.segment_at(position), without)
            for position, _ in self._target.find((target_token,), _SAMPLE)
        )

    def _counts(self, segment: int, without: frozenset[int]) -> bool:
        return self._provenance.is_live(segment) and self._provenance.ids[segment] not in without

    def _occurrences(self, phrase: Phrase, without: frozenset[int]) -> list[_Occurrence]:
        return [
            _Occurrence(position, weight, bool(self._provenance.human[segment]), segment)
            for position, weight in self._source.find(phrase, _SAMPLE)
            if self._counts(segment := self._source.segment_at(position), without)
        ]

    def _gather(self, phrase: Phrase, without: frozenset[int]) -> Evidence:
        found = self._occurrences(phrase, without)
        if not found:
            return _NO_EVIDENCE
        total = sum(occurrence.weight for occurrence in found)
        by_humans = sum(occurrence.weight for occurrence in found if occurrence.human)
        # However often a teacher says otherwise, all of it weighs less than what people wrote.
        teacher_scale = (
            min(1, TEACHER_WEIGHT * by_humans / (total - by_humans)) if 0 < by_humans < total else 1
        )
        total = by_humans + (total - by_humans) * teacher_scale
        renderings: dict[Phrase, Rendering] = {}
        for position, weight, human, segment in found:
            spans = list(self._translations(position, position + len(phrase)))
            for start, end in spans:
                tokens = tuple(self._target.tokens[start:end])
                if not (rendering := renderings.get(tokens)):
                    rendering = renderings[tokens] = self._rendering(position, start, end)
                rendering.weight += weight * (1 if human else teacher_scale) / len(spans)
                rendering.human |= human
                rendering.pair_ids.append(self._provenance.ids[segment])
        pair_ids = {self._provenance.ids[occurrence.segment] for occurrence in found}
        if whole := self.whole(phrase, without):
            # Such a pair is a dictionary entry: it outweighs all that was inferred from sentences.
            whole.weight = total
            pair_ids.update(whole.pair_ids)
            if inferred := renderings.get(whole.tokens):
                whole.weight += inferred.weight
                whole.pair_ids = list(dict.fromkeys(whole.pair_ids + inferred.pair_ids))
            renderings[whole.tokens] = whole
            total *= 2
        best = sorted(renderings.values(), key=lambda rendering: -rendering.weight)[:_MOST_RENDERINGS]
        kept = [r for r in best if r.weight >= _NOISE * best[0].weight and _copies_slots(phrase, r)]
        return Evidence(kept, total, whole, frozenset(pair_ids))

    def _translations(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The target spans that are consistent with the alignment (Koehn et al. 2003)."""
        source, target = self._source, self._target
        high = max(source.last_link[start:end]) + 1
        if not high:
            yield 0, 0
            return
        low = min(link for link in source.first_link[start:end] if link != UNLINKED)
        if high - low > end - start + _MOST_EXTRA_TOKENS:
            return
        if max(target.last_link[low:high]) >= end or any(
            UNLINKED < link < start for link in target.first_link[low:high]
        ):
            return
        yield low, high
        # Articles and particles often have no counterpart, and belong to the word beside them.
        for before in range(low - 1, low - 1 - _UNLINKED_REACH, -1):
            if target.last_link[before] != UNLINKED or not target.tokens[before]:
                break
            yield before, high
        for after in range(high, high + _UNLINKED_REACH):
            if target.last_link[after] != UNLINKED or not target.tokens[after]:
                break
            yield low, after + 1

    def _rendering(self, position: int, start: int, end: int) -> Rendering:
        target = self._target
        origins = [None if link == UNLINKED else link - position for link in target.first_link[start:end]]
        return Rendering(
            tuple(target.tokens[start:end]), tuple(origins), tuple(map(bool, target.spaced[start:end]))
        )


def _copies_slots(phrase: Phrase, rendering: Rendering) -> bool:
    """Whether each of the phrase's slots, and no other, is in the rendering once."""
    copied = [
        origin for token, origin in zip(rendering.tokens, rendering.origins, strict=True) if token in SLOT_IDS
    ]
    slots = [place for place, token in enumerate(phrase) if token in SLOT_IDS]
    return len(copied) == len(slots) and set(copied) == set(slots)
