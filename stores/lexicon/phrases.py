"""Phrase translations, extracted on demand from a sample of the aligned pairs (Lopez 2008)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from .corpus import UNLINKED, Provenance, Text
from .vocabulary import SLOT_IDS

TEACHER_WEIGHT = 0.5
NO_PAIRS: frozenset[int] = frozenset()

_SAMPLE = 100
_MOST_TRANSLATIONS = 8
_CACHED_PHRASES = 20_000
_UNLINKED_REACH = 2

Phrase = tuple[int, ...]


@dataclass(slots=True)
class Rendering:
    """One translation of a phrase."""

    tokens: Phrase
    """Target tokens. A negative one, ~n, is a slot that copies the source phrase's token n."""
    position: int
    """Where it occurs in the target text."""
    weight: float = 0.0
    pair_ids: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Evidence:
    renderings: list[Rendering]
    """Best first."""
    weight: float
    """Of all the phrase's occurrences, including those that gave no translation."""
    pair_ids: frozenset[int]


class Phrases:
    def __init__(self, source: Text, target: Text, provenance: Provenance) -> None:
        self._source, self._target, self._provenance = source, target, provenance
        self._cached = lru_cache(_CACHED_PHRASES)(self._gather)

    def forget(self) -> None:
        self._cached.cache_clear()

    def evidence(self, phrase: Phrase, without: frozenset[int] = NO_PAIRS) -> Evidence:
        evidence = self._cached(phrase, NO_PAIRS)
        return evidence if without.isdisjoint(evidence.pair_ids) else self._gather(phrase, without)

    def _gather(self, phrase: Phrase, without: frozenset[int]) -> Evidence:
        renderings: dict[Phrase, Rendering] = {}
        total, pair_ids = 0.0, set()
        for position, weight in self._source.find(phrase, _SAMPLE):
            segment = self._source.segment_at(position)
            pair_id = self._provenance.ids[segment]
            if pair_id in without or not self._provenance.is_live(segment):
                continue
            total += weight
            pair_ids.add(pair_id)
            spans = list(self._spans(position, position + len(phrase)))
            for start, end in spans:
                tokens = tuple(self._target.tokens[start:end])
                rendering = renderings.setdefault(tokens, Rendering(tokens, start))
                rendering.weight += weight / len(spans)
                rendering.pair_ids.append(pair_id)
        best = sorted(renderings.values(), key=lambda rendering: -rendering.weight)
        return Evidence(best[:_MOST_TRANSLATIONS], total, frozenset(pair_ids))

    def _spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        high = max(self._source.last_link[start:end])
        if high != UNLINKED:
            yield min(link for link in self._source.first_link[start:end] if link != UNLINKED), high + 1
