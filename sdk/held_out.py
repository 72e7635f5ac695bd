"""Testing a recipe on pairs that it is kept from seeing."""

from collections.abc import Sequence

from ..core.near_copies import near_copies
from ..core.pairs import Origin, Pair
from ..core.translations import Translation
from ..stores.pool import Pool

_MOST_HELD_OUT = 0.25


def leaking_pairs(pool: Pool, sources: Sequence[str], references: Sequence[str]) -> set[int]:
    """The ids of the pairs that hold a test sentence or its reference, or a near copy of one."""
    pairs = list(pool.pairs.values())
    by_source = near_copies([pair.source for pair in pairs], sources)
    by_target = near_copies([pair.target for pair in pairs], references)
    return {pair.id for pair, *leaks in zip(pairs, by_source, by_target, strict=True) if any(leaks)}


def reference_pairs(pool: Pool, count: int) -> list[Pair]:
    """Up to `count` trusted pairs, human ones first, and never so many that the rest is a poorer pool."""
    trusted = pool.trusted.shuffled
    chosen = trusted[: min(count, int(_MOST_HELD_OUT * len(trusted)))]
    return sorted(chosen, key=lambda pair: pair.id)


def are_human(pairs: Sequence[Pair]) -> bool:
    return all(pair.origin is Origin.HUMAN for pair in pairs)


def scored_text(translation: Translation) -> str:
    """A reply that was too broken to hand on is still scored for what it got right."""
    return translation.target or (translation.bad_case.output if translation.bad_case else "")
