"""The human and teacher pairs, with all that is worked out from them, kept up as a few of them change."""

from bisect import bisect_left, insort
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

from ..core.length_ratio import LengthRatio, RatioSums, length_ratio
from ..core.pairs import Pair
from ..core.segments import fingerprint
from .lexical import LexicalIndex

Order = Callable[[Pair], Any]
_ID = attrgetter("id")
# Past this many changes, working all out afresh is quicker.
_MOST_CHANGES = 1000


class TrustedPairs:
    """Turned to one direction, oldest first. They never change: `changed` gives new ones."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs
        self._orders: dict[Order, Sequence[Pair]] = {}

    def changed(self, added: Collection[Pair], gone: Collection[Pair]) -> "TrustedPairs":
        """Whatever was worked out is brought up to date, to just what working it out afresh would give."""
        if len(added) + len(gone) > _MOST_CHANGES:
            ids = set(map(_ID, gone))
            return TrustedPairs(
                sorted([*(pair for pair in self.pairs if pair.id not in ids), *added], key=_ID)
            )
        new = TrustedPairs(_kept_in_order(self.pairs, _ID, added, gone))
        for order, pairs in list(self._orders.items()):
            new._orders[order] = _kept_in_order(pairs, order, added, gone)
        if "_checksum" in vars(self):
            new._checksum = self._checksum + _checksum(added) - _checksum(gone)
        if "_ratio_sums" in vars(self):
            new._ratio_sums = self._ratio_sums + RatioSums.of(added) - RatioSums.of(gone)
        if "_lexical" in vars(self) and self._lexical.changes + len(added) + len(gone) <= _MOST_CHANGES:
            new._lexical = self._lexical.changed(_sources(added), _sources(gone))
        return new

    @property
    def digest(self) -> str:
        """Names these very pairs in the key of whatever is worked out from them."""
        return fingerprint(self._checksum)

    @cached_property
    def length_ratio(self) -> LengthRatio | None:
        return self._ratio_sums.fit()

    @property
    def by_length_ratio(self) -> Sequence[Pair]:
        return self.in_order(by_length_ratio)

    @property
    def shuffled(self) -> Sequence[Pair]:
        """Human pairs first, in an order that looks random and barely changes as the pool grows."""
        return self.in_order(_shuffle)

    def in_order(self, order: Order) -> Sequence[Pair]:
        """Of equals, the older comes first."""
        if order not in self._orders:
            self._orders[order] = sorted(self.pairs, key=order)
        return self._orders[order]

    def matching(self, query: str, count: int) -> list[Pair]:
        return list(filter(None, map(self.get, self._lexical.search(query, count))))

    def get(self, id_: int) -> Pair | None:
        place = bisect_left(self.pairs, id_, key=_ID)
        return self.pairs[place] if place < len(self.pairs) and self.pairs[place].id == id_ else None

    @cached_property
    def _checksum(self) -> int:
        return _checksum(self.pairs)

    @cached_property
    def _ratio_sums(self) -> RatioSums:
        return RatioSums.of(self.pairs)

    @cached_property
    def _lexical(self) -> LexicalIndex:
        return LexicalIndex.of(_sources(self.pairs))


def by_length_ratio(pair: Pair) -> float:
    return length_ratio(pair.source, pair.target)


def _shuffle(pair: Pair) -> tuple[int, str]:
    return -pair.origin.rank, fingerprint(*sorted((pair.source, pair.target)))


def _kept_in_order(
    pairs: Sequence[Pair], order: Order, added: Iterable[Pair], gone: Iterable[Pair]
) -> list[Pair]:
    def place(pair: Pair) -> tuple[Any, int]:
        return order(pair), pair.id

    kept = list(pairs)
    for pair in gone:
        del kept[bisect_left(kept, place(pair), key=place)]
    for pair in added:
        insort(kept, pair, key=place)
    return kept


def _checksum(pairs: Iterable[Pair]) -> int:
    return sum(
        int(fingerprint(pair.source, pair.target, pair.origin.value, pair.context), 16) for pair in pairs
    )


def _sources(pairs: Iterable[Pair]) -> dict[int, str]:
    return {pair.id: pair.source for pair in pairs}
