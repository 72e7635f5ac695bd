"""The pool: the live pairs at one moment, with the ways to search them."""

import heapq
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

from ..core.pairs import Origin, Pair, Side, serving
from .pair_table import Mark, PairTable
from .trusted_pairs import TrustedPairs, by_length_ratio
from .vectors import VectorIndex, Vectors

Own = dict[int, Pair]
"""The `self` pairs by id, oldest first."""


class Pool:
    """Pairs turned to one direction. Whatever is not in `pairs` cannot be found through it.

    Translating adds `self` pairs without end and seldom shows one, so they are read only when asked for.
    """

    def __init__(
        self,
        trusted: TrustedPairs,
        read_own: Callable[[], Own],
        side: Side,
        table: PairTable,
        vectors: VectorIndex,
    ) -> None:
        self.trusted = trusted
        self.side = side
        self._read_own = read_own
        self._table = table
        self._vectors = vectors
        self.embed = vectors.embed

    @cached_property
    def pairs(self) -> dict[int, Pair]:
        """By id, oldest first."""
        both = heapq.merge(self.trusted.pairs, self._own.values(), key=lambda pair: pair.id)
        return {pair.id: pair for pair in both}

    @cached_property
    def _own(self) -> Own:
        return self._read_own()

    def without(self, ids: Collection[int]) -> "Pool":
        own = {id_: pair for id_, pair in self._own.items() if id_ not in ids}
        trusted = TrustedPairs([pair for pair in self.trusted.pairs if pair.id not in ids])
        return Pool(trusted, own.copy, self.side, self._table, self._vectors)

    def own(self, count: int | None = None) -> Iterator[Pair]:
        """The `self` pairs, newest first."""
        yield from islice(reversed(self._own.values()), count)

    @cached_property
    def by_length_ratio(self) -> list[Pair]:
        return sorted([*self.trusted.by_length_ratio, *self.own()], key=by_length_ratio)

    def human_translation(self, source: str, context: str = "") -> str | None:
        """The newest one of this very segment. None if it depends on a context, and this one is unknown."""
        stored = (self.trusted.get(pair.id) for pair in self._table.with_text(source, self.side))
        found = serving([pair for pair in stored if pair and pair.origin is Origin.HUMAN], context)
        return found[0].target if found else None

    def similar(self, queries: Sequence[str], count: int, with_self: bool) -> list[list[Pair]]:
        """For each query, the pairs nearest by cosine similarity, nearest first."""
        sizes = {True: len(self.trusted.pairs), False: len(self._own) if with_self else 0}
        found: list[list[tuple[float, int, Pair]]] = [[] for _ in queries]
        if queries and count and any(sizes.values()):
            vectors = self._vectors.embed(queries)
            for trusted in filter(sizes.get, sizes):
                nearest = self._nearest(vectors, trusted, min(count, sizes[trusted]))
                found = [hits + more for hits, more in zip(found, nearest, strict=True)]
        return [[pair for *_, pair in sorted(hits)[:count]] for hits in found]

    def _nearest(self, vectors: Vectors, trusted: bool, count: int) -> list[list[tuple[float, int, Pair]]]:
        """Widens the search until enough of what it finds is in this pool."""
        asked, get = count, self.trusted.get if trusted else self._own.get
        while True:
            rows = self._vectors.nearest(vectors, self.side, trusted, asked := 2 * asked)
            kept = [[(far, id_, pair) for far, id_ in row if (pair := get(id_))] for row in rows]
            if all(len(hits) >= count or len(row) < asked for hits, row in zip(kept, rows, strict=True)):
                return kept
            asked *= 2


class Pools:
    """Hands out a project's pool as it now stands, reading only what has changed."""

    def __init__(self, table: PairTable, vectors: VectorIndex) -> None:
        self._table = table
        self._vectors = vectors
        self._latest: dict[bool, tuple[Mark, Pool]] = {}
        self._latest_own: dict[bool, tuple[Mark, Own]] = {}

    def current(self, reverse: bool) -> Pool:
        mark, pool = self._latest.get(reverse, (Mark(), None))
        changes = self._table.changes(mark, trusted=True)
        if pool and changes.mark == mark:
            return pool
        trusted = pool.trusted if pool else TrustedPairs([])
        gone = [known for pair in changes.retired if (known := trusted.get(pair.id))]
        new = [pair for pair in changes.added if not (pool and trusted.get(pair.id))]
        if new or gone:
            trusted = trusted.changed(_by_id(new, reverse).values(), gone)
        side = Side.TARGET if reverse else Side.SOURCE
        pool = Pool(trusted, partial(self._own, reverse), side, self._table, self._vectors)
        self._latest[reverse] = changes.mark, pool
        return pool

    def _own(self, reverse: bool) -> Own:
        mark, earlier = self._latest_own.get(reverse, (Mark(), {}))
        changes = self._table.changes(mark, trusted=False)
        own = earlier | _by_id(changes.added, reverse)
        for pair in changes.retired:
            own.pop(pair.id, None)
        self._latest_own[reverse] = changes.mark, own
        return own


def _by_id(pairs: Sequence[Pair], reverse: bool) -> dict[int, Pair]:
    return {pair.id: pair.reversed() if reverse else pair for pair in pairs}
