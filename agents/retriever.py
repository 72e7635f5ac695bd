"""The retriever: which pairs a model is shown before it translates."""

import random
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from scipy.special import ndtri

from ..core.length_ratio import length_ratio
from ..core.near_copies import is_near_copy, outline
from ..core.pairs import Pair
from ..core.recipes import Recipe, Retrieval
from ..core.segments import fingerprint
from ..stores.pool import Pool
from .noise.sampling import sampled

_BYTES_A_TOKEN = 3
_SPARE_CANDIDATES = 5
_CANDIDATES_A_SHOT = 3
_FIXED_CHARACTERS = range(60, 160)


class Retriever:
    def __init__(self, pool: Pool, recipe: Recipe, seed: int) -> None:
        self._pool = pool
        self._recipe = recipe
        self._seed = seed
        self._depth = _CANDIDATES_A_SHOT * recipe.shots + _SPARE_CANDIDATES

    def demonstrations(self, sources: Sequence[str]) -> list[list[Pair]]:
        """Each source's demonstrations, with the most relevant last, where it is nearest to the source."""
        return sampled(self._pool, self._recipe, self._seed, sources, self._from)

    def fitting(self, ranked: Iterable[Pair]) -> list[Pair]:
        """The first of pairs ranked elsewhere that fit the shots and the token budget, the best last."""
        selection = _Selection(None, self._recipe.token_budget, distinct=False)
        selection.fill(ranked, self._recipe.shots)
        return selection.pairs[::-1]

    def _from(self, pool: Pool, sources: Sequence[str]) -> list[list[Pair]]:
        return Retriever(pool, self._recipe, self._seed)._retrieved(sources)

    def _retrieved(self, sources: Sequence[str]) -> list[list[Pair]]:
        strategy = self._recipe.retrieval
        if not self._recipe.shots:
            return [[] for _ in sources]
        if strategy is Retrieval.FIXED:
            return [self._select("", self._fixed())] * len(sources)
        matching = similar = [list[Pair]()] * len(sources)
        # Words first, while the embedder may still be at work.
        if strategy in (Retrieval.LEXICAL, Retrieval.MIXED):
            matching = [self._pool.trusted.matching(source, self._depth) for source in sources]
        if strategy.embeds:
            similar = self._pool.similar(sources, self._depth, with_self=self._recipe.ranks_self_pairs)
        return list(map(self._for_source, sources, matching, similar))

    def _for_source(self, source: str, matching: list[Pair], similar: list[Pair]) -> list[Pair]:
        strategy, trusted = self._recipe.retrieval, self._pool.trusted
        dice = random.Random(fingerprint(self._seed, source))
        drawn = dice.sample(trusted.pairs, min(self._depth, len(trusted.pairs)))
        if strategy is Retrieval.RANDOM:
            return self._select(source, drawn)
        if strategy is Retrieval.SIMILAR:
            return self._select(source, similar, self._by_length(dice))
        if strategy is Retrieval.LEXICAL:
            return self._select(source, chain(matching, drawn))
        in_turn = (pair for both in zip_longest(matching, similar) for pair in both if pair)
        return self._select(source, in_turn, self._by_length(dice))

    def _fixed(self) -> Iterator[Pair]:
        """Sentences of middling length first: they show the task without costing much."""
        shuffled = self._pool.trusted.shuffled
        return chain((pair for pair in shuffled if len(pair.source) in _FIXED_CHARACTERS), shuffled)

    def _by_length(self, dice: random.Random) -> list[Pair]:
        """The pairs nearest to a length ratio drawn from the fitted Gaussian (DAIL, section 3.2)."""
        fit = self._pool.trusted.length_ratio
        if fit is None or self._recipe.shots < 2:
            return []
        ordered = (self._pool if self._recipe.ranks_self_pairs else self._pool.trusted).by_length_ratio
        wanted = fit.mean + fit.deviation * float(ndtri(dice.random()))
        middle = bisect(ordered, wanted, key=lambda pair: length_ratio(pair.source, pair.target))
        around = ordered[max(middle - self._depth, 0) : middle + self._depth]
        return sorted(around, key=lambda pair: abs(length_ratio(pair.source, pair.target) - wanted))

    def _select(self, source: str, ranked: Iterable[Pair], by_length: Sequence[Pair] = ()) -> list[Pair]:
        shots = self._recipe.shots
        # The paper removes no near-duplicates.
        selection = _Selection(
            source, self._recipe.token_budget, self._recipe.retrieval is not Retrieval.SIMILAR
        )
        ranked = iter(ranked)
        selection.fill(ranked, shots - bool(by_length))
        selection.fill(by_length, min(len(selection.pairs) + 1, shots))
        selection.fill(chain(ranked, self._pool.own(self._depth)), shots)
        return selection.pairs[::-1]


class _Selection:
    def __init__(self, source: str | None, token_budget: int, distinct: bool) -> None:
        self.pairs: list[Pair] = []
        self._source = [] if source is None else [outline(source)]
        self._bytes_left = token_budget * _BYTES_A_TOKEN
        self._distinct = distinct
        self._outlines: list[str] = []

    def fill(self, candidates: Iterable[Pair], count: int) -> None:
        remaining = iter(candidates)
        while len(self.pairs) < count and (pair := next(remaining, None)):
            size = len(pair.source.encode()) + len(pair.target.encode())
            if size > self._bytes_left or pair in self.pairs:
                continue
            shape = outline(pair.source)
            # Shown its own earlier answer, a model only repeats it.
            is_echo = not pair.origin.trusted and is_near_copy(shape, self._source)
            if is_echo or (self._distinct and is_near_copy(shape, self._outlines)):
                continue
            self.pairs.append(pair)
            self._outlines.append(shape)
            self._bytes_left -= size
