"""Demonstrations for noisy input: CLEAN, MIXED and SPECIFIC sampling (Pan et al. 2024, section 3.2)."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from ...core.noise import NaturalNoise, Sampling, SyntheticNoise
from ...core.pairs import Pair
from ...core.recipes import Recipe
from ...core.segments import fingerprint
from ...stores.pool import Pool
from ...stores.trusted_pairs import TrustedPairs
from .detector import NoiseDetector
from .rules import kinds_by_rule
from .synthetic import Embed, Noiser

Retrieve = Callable[[Pool, Sequence[str]], list[list[Pair]]]


def sampled(
    pool: Pool, recipe: Recipe, seed: int, sources: Sequence[str], retrieve: Retrieve
) -> list[list[Pair]]:
    """Each source's demonstrations. One that does not look noisy gets just what `retrieve` gives it."""
    if recipe.noise is Sampling.CLEAN or not recipe.shots:
        return retrieve(pool, sources)
    noise = noise_of(pool)
    is_specific = recipe.noise is Sampling.SPECIFIC
    natural = [noise.natural_kind(source, recipe.shots) if is_specific else None for source in sources]
    chosen: dict[str, list[Pair]] = {}
    for kind in dict.fromkeys(natural):
        group = [source for source, its_kind in zip(sources, natural, strict=True) if its_kind is kind]
        found = retrieve(noise.part_with(kind, pool) if kind else pool, group)
        if not kind:
            found = noise.demonstrations(found, list(map(noise.detector.kind_of, group)), recipe, seed)
        chosen.update(zip(group, found, strict=True))
    return [chosen[source] for source in sources]


class PoolNoise:
    """What a pool's trusted sources teach about noise. Each part is worked out when first needed."""

    def __init__(self, trusted: TrustedPairs, embed: Embed) -> None:
        self._pairs = trusted.pairs
        self._sources = [pair.source for pair in trusted.pairs]
        self._parts: dict[NaturalNoise, Pool] = {}
        self.noiser = Noiser(self._sources, embed)

    @cached_property
    def detector(self) -> NoiseDetector:
        return NoiseDetector(self._sources)

    def demonstrations(
        self,
        chosen: Sequence[Sequence[Pair]],
        kinds: Sequence[SyntheticNoise | None],
        recipe: Recipe,
        seed: int,
    ) -> list[list[Pair]]:
        """`chosen`, with noise on the source side for each input that has a kind of noise."""
        plans = [
            list(zip(pairs, _kinds_to_show(pairs, kind, recipe.noise, seed), strict=True))
            for pairs, kind in zip(chosen, kinds, strict=True)
        ]
        noisy: dict[tuple[Pair, SyntheticNoise | None], Pair] = {}
        for kind in SyntheticNoise:
            pairs = list(dict.fromkeys(pair for plan in plans for pair, wanted in plan if wanted is kind))
            sources = self.noiser.noised([pair.source for pair in pairs], kind, recipe.noise_ratio, seed)
            for pair, source in zip(pairs, sources, strict=True):
                noisy[pair, kind] = replace(pair, source=source)
        return [[noisy.get((pair, kind), pair) for pair, kind in plan] for plan in plans]

    def natural_kind(self, text: str, shots: int) -> NaturalNoise | None:
        """The rarest of its kinds that the pool can show. What half the pool has is no noise here."""
        counts = {kind: len(self._ids[kind]) for kind in sorted(kinds_by_rule(text))}
        usable = [kind for kind, count in counts.items() if shots <= count < len(self._pairs) / 2]
        return min(usable, key=counts.__getitem__, default=None)

    def part_with(self, kind: NaturalNoise, pool: Pool) -> Pool:
        if kind not in self._parts:
            self._parts[kind] = pool.without(pool.pairs.keys() - self._ids[kind])
        return self._parts[kind]

    @cached_property
    def _ids(self) -> dict[NaturalNoise, set[int]]:
        ids: dict[NaturalNoise, set[int]] = {kind: set() for kind in NaturalNoise}
        for pair in self._pairs:
            for kind in kinds_by_rule(pair.source):
                ids[kind].add(pair.id)
        return ids


def noise_of(pool: Pool) -> PoolNoise:
    """Kept while the trusted pairs stand, since a pipeline is made anew for each batch."""
    return _kept(pool.trusted, pool.embed)


_kept = lru_cache(maxsize=2)(PoolNoise)


def _kinds_to_show(
    pairs: Sequence[Pair], kind: SyntheticNoise | None, sampling: Sampling, seed: int
) -> list[SyntheticNoise | None]:
    if not (kind and pairs) or sampling is Sampling.CLEAN:
        return [None] * len(pairs)
    if sampling is Sampling.SPECIFIC:
        return [kind] * len(pairs)
    # In turn, back from the most relevant, so that even a single demonstration is noisy.
    dice = random.Random(fingerprint(seed, pairs[-1].source))
    turns = [*dice.sample(list(SyntheticNoise), len(SyntheticNoise)), None]
    return [turns[place % len(turns)] for place in reversed(range(len(pairs)))]
