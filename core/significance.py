"""Paired bootstrap resampling (Koehn 2004)."""

from dataclasses import dataclass

import numpy as np

from .metrics import Score

RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Difference:
    """One system's corpus score minus another's, on the same sentences."""

    value: float
    low: float
    high: float
    """With `low`, the 95% interval."""
    p_value: float
    """Two-sided. Identical outputs give 1, where sacrebleu's own test gives 0.001."""

    def __str__(self) -> str:
        return f"{self.value:+.1f} [{self.low:+.1f}, {self.high:+.1f}]"


def paired_bootstrap(system: Score, baseline: Score, seed: int = 0) -> Difference:
    dice = np.random.default_rng(seed)
    size = len(system.statistics)
    draws = (np.bincount(dice.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
    gains = np.array(
        [system.of(draw @ system.statistics) - baseline.of(draw @ baseline.statistics) for draw in draws]
    )
    low, high = np.percentile(gains, [2.5, 97.5])
    against = min(np.count_nonzero(gains <= 0), np.count_nonzero(gains >= 0))
    p_value = min(1.0, 2 * (int(against) + 1) / (RESAMPLES + 1))
    return Difference(system.value - baseline.value, float(low), float(high), p_value)
