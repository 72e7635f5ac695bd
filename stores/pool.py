"""The pool: the live pairs at one moment, with the ways to search them."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.pairs import Origin, Pair, Side, serving
from .pair_table import Mark, PairTable
from .trusted_pairs import TrustedPairs, by_length_ratio
from .vectors import VectorIndex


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
        return sorted([*self.trusted.by_length_ratio, *self.own()], key=by_length_ratio)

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
        pairs, trusted = (dict(pool.pairs), pool.trusted) if pool else ({}, TrustedPairs([]))
        gone = [pairs.pop(pair.id) for pair in changes.retired if pair.id in pairs]
        new = {
            pair.id: pair.reversed() if reverse else pair for pair in changes.added if pair.id not in pairs
        }
        pairs.update(new)
        added, gone = ([pair for pair in each if pair.origin.trusted] for each in (new.values(), gone))
        if added or gone:
            trusted = trusted.changed(added, gone)
        pool = Pool(pairs, trusted, Side.TARGET if reverse else Side.SOURCE, self._table, self._vectors)
        self._latest[reverse] = changes.mark, pool
        return pool
