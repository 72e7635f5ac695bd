"""The pool: the live pairs at one moment, with the ways to search them."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.length_ratio import LengthRatio, length_ratio
from ..core.pairs import Origin, Pair, Side, serving
from ..core.segments import fingerprint
from .lexical import LexicalIndex
from .pair_table import Mark, PairTable
from .vectors import VectorIndex


class TrustedPairs:
    """The human and teacher pairs, turned to one direction. Kept for as long as they do not change."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = pairs

    @cached_property
    def digest(self) -> str:
        """Names these very pairs in the key of whatever is worked out from them."""
        return fingerprint(
            [(pair.source, pair.target, pair.origin.value, pair.context) for pair in self.pairs]
        )

    @cached_property
    def length_ratio(self) -> LengthRatio | None:
        return LengthRatio.fit(self.pairs)

    @cached_property
    def by_length_ratio(self) -> list[Pair]:
        return _by_length_ratio(self.pairs)

    @cached_property
    def shuffled(self) -> list[Pair]:
        """Human pairs first, in an order that looks random and barely changes as the pool grows."""
        return sorted(
            self.pairs, key=lambda pair: (-pair.origin.rank, fingerprint(*sorted((pair.source, pair.target))))
        )

    @cached_property
    def _lexical(self) -> LexicalIndex:
        return LexicalIndex([pair.source for pair in self.pairs])

    def matching(self, query: str, count: int) -> list[Pair]:
        return [self.pairs[position] for position in self._lexical.search(query, count)]


class Pool:
    """Pairs turned to one direction. Whatever is not in `pairs` cannot be found through it."""

    def __init__(
        self,
        pairs: dict[int, Pair],
        trusted: TrustedPairs,
        side: Side,
        table: PairTable,
        vectors: VectorIndex,
    ) -> None:
        self.pairs = pairs
        self.trusted = trusted
        self.side = side
        self._table = table
        self._vectors = vectors
        self.embed = vectors.embed

    def without(self, ids: Collection[int]) -> "Pool":
        pairs = {id_: pair for id_, pair in self.pairs.items() if id_ not in ids}
        trusted = TrustedPairs([pair for pair in self.trusted.pairs if pair.id not in ids])
        return Pool(pairs, trusted, self.side, self._table, self._vectors)

    def own(self) -> Iterator[Pair]:
        """The `self` pairs, newest first."""
        return (pair for pair in reversed(self.pairs.values()) if not pair.origin.trusted)

    @cached_property
    def by_length_ratio(self) -> list[Pair]:
        return _by_length_ratio([*self.trusted.by_length_ratio, *self.own()])

    def human_translation(self, source: str, context: str = "") -> str | None:
        """The newest one of this very segment. None if it depends on a context, and this one is unknown."""
        stored = (self.pairs.get(pair.id) for pair in self._table.with_text(source, self.side))
        found = serving([pair for pair in stored if pair and pair.origin is Origin.HUMAN], context)
        return found[0].target if found else None

    def similar(self, queries: Sequence[str], count: int, with_self: bool) -> list[list[Pair]]:
        """For each query, the pairs nearest by cosine similarity, nearest first."""
        sizes = {
            True: len(self.trusted.pairs),
            False: len(self.pairs) - len(self.trusted.pairs) if with_self else 0,
        }
        found: list[list[tuple[float, int]]] = [[] for _ in queries]
        if not queries or not count or not any(sizes.values()):
            return [[] for _ in queries]
        vectors = self._vectors.embed(queries)
        for trusted, size in sizes.items():
            if size:
                for hits, more in zip(found, self._nearest(vectors, trusted, min(count, size)), strict=True):
                    hits += more
        return [[self.pairs[id_] for _, id_ in heapq.nsmallest(count, hits)] for hits in found]

    def _nearest(
        self, vectors: NDArray[np.float32], trusted: bool, count: int
    ) -> list[list[tuple[float, int]]]:
        """Widens the search until enough of what it finds is in this pool."""
        asked = 2 * count
        while True:
            rows = self._vectors.nearest(vectors, self.side, trusted, asked)
            kept = [[hit for hit in row if hit[1] in self.pairs] for row in rows]
            if all(len(hits) >= count or len(row) < asked for hits, row in zip(kept, rows, strict=True)):
                return kept
            asked *= 4


class Pools:
    """Hands out a project's pool as it now stands, reading only what has changed."""

    def __init__(self, table: PairTable, vectors: VectorIndex) -> None:
        self._table = table
        self._vectors = vectors
        self._latest: dict[bool, tuple[Mark, Pool]] = {}

    def current(self, reverse: bool) -> Pool:
        mark, pool = self._latest.get(reverse, (Mark(), None))
        changes = self._table.changes(mark)
        if pool and changes.mark == mark:
            return pool
        pairs = dict(pool.pairs) if pool else {}
        pairs.update((pair.id, pair.reversed() if reverse else pair) for pair in changes.added)
        for pair in changes.retired:
            pairs.pop(pair.id, None)
        if pool and not any(pair.origin.trusted for pair in (*changes.added, *changes.retired)):
            trusted = pool.trusted
        else:
            trusted = TrustedPairs([pair for pair in pairs.values() if pair.origin.trusted])
        pool = Pool(pairs, trusted, Side.TARGET if reverse else Side.SOURCE, self._table, self._vectors)
        self._latest[reverse] = changes.mark, pool
        return pool


def _by_length_ratio(pairs: Sequence[Pair]) -> list[Pair]:
    return sorted(pairs, key=lambda pair: length_ratio(pair.source, pair.target))
