"""The low-quality pool: a user's mined pairs, or a simulation of them."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...core.pairs import Origin, Pair
from ...core.segments import fingerprint
from ...formats.parallel import pairs_in, read_units
from ..held_out import unseen
from ..lab import Lab

FAULTS = ("misaligned", "cut short", "untranslated", "scrambled")


def noisy_pool(lab: Lab, mined: Path | None) -> list[Pair]:
    if mined is None:
        lab.notes.append(f"The noisy pool is simulated: half of the pool's targets are {', '.join(FAULTS)}.")
        return damaged(lab.knowledge.pool.trusted.pairs, lab.seed)
    languages = lab.project.workspace.languages
    read = pairs_in(read_units(mined, None, languages), mined, languages, Origin.HUMAN).pairs
    pairs = [pair.reversed() if lab.reverse else pair for pair in read]
    pairs = unseen(pairs, [*lab.sources, *lab.references])
    lab.notes.append(f"The noisy pool has {len(pairs):,} pairs of {mined.name}, hash {fingerprint(pairs)}.")
    return pairs


def damaged(pairs: Sequence[Pair], seed: int) -> list[Pair]:
    """Every other pair gets one of the faults of mined data, in turn."""
    dice = random.Random(seed)

    def with_fault(place: int, pair: Pair) -> str:
        words = pair.target.split()
        return (
            pairs[(place + len(pairs) // 2) % len(pairs)].target,
            pair.target[: len(pair.target) // 2 + 1].strip(),
            pair.source,
            " ".join(dice.sample(words, len(words))),
        )[place // 2 % len(FAULTS)]

    return [replace(pair, target=with_fault(i, pair)) if i % 2 else pair for i, pair in enumerate(pairs)]
