"""Test sets, and keeping a project from seeing them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.pairs import Pair, Side
from ..core.segments import checked_segments, fingerprint

if TYPE_CHECKING:
    from ..sdk.knowledge import Knowledge


def checked_test_set(sources: Sequence[str], references: Sequence[str]) -> tuple[list[str], list[str]]:
    if len(sources) != len(references):
        raise InputError(f"There are {len(sources):,} sources but {len(references):,} references.")
    rows = list(zip(checked_segments(sources), checked_segments(references, "Reference"), strict=True))
    for number, (source, reference) in enumerate(rows, 1):
        if bool(source) != bool(reference):
            raise InputError(
                f"Line {number} of the test set is blank on one side only; the sides must be aligned."
            )
    if not any(sources):
        raise InputError("The test set is empty.")
    return [source for source, _ in rows if source], [reference for _, reference in rows if reference]


def sampled(pairs: Sequence[Pair], count: int, seed: object) -> list[Pair]:
    """A seeded sample, human pairs first. A larger one starts with the smaller, in either direction."""
    return sorted(
        pairs, key=lambda pair: (-pair.origin.rank, fingerprint(seed, *sorted((pair.source, pair.target))))
    )[:count]


def held_out_count(knowledge: "Knowledge", wanted: int) -> int:
    """How many pairs the pool can spare."""
    from ..sdk.proving_ground import MOST_HELD_OUT

    if count := min(wanted, int(MOST_HELD_OUT * len(knowledge.pool.trusted.pairs))):
        return count
    raise InputError("The project has too few pairs to hold some out; add pairs, or give a test set.")


def unseen(pairs: Sequence[Pair], tested: Sequence[str]) -> list[Pair]:
    """Those of some pairs from outside the pool that hold no test sentence or near copy, on either side."""
    from ..core.near_copies import near_copies

    sides = (near_copies([getattr(pair, side) for pair in pairs], tested) for side in Side)
    return [pair for pair, *leaks in zip(pairs, *sides, strict=True) if not any(leaks)]


def blinded(knowledge: "Knowledge", sources: Sequence[str], references: Sequence[str]) -> "Knowledge":
    """Without the pairs and monolingual text that hold a test sentence, or a near copy of one."""
    from ..core.near_copies import near_copies
    from ..sdk.proving_ground import leaking_pairs

    texts = []
    for side, tested in ((Side.SOURCE, sources), (Side.TARGET, references)):
        known = knowledge.monolingual(side)
        texts += [text for text, leaks in zip(known, near_copies(known, tested), strict=True) if leaks]
    return knowledge.without(leaking_pairs(knowledge.pool, sources, references), texts)
