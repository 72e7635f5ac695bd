"""Intervals and tests: paired bootstrap resampling (Koehn 2004), and rank correlation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .metrics import Score

RESAMPLES = 1000
_FEWEST_RANKED = 4
_NORMAL_95 = 1.96


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float
    """With `low`, the 95% interval."""

    def __str__(self) -> str:
        return f"{self.value:.1f} [{self.low:.1f}, {self.high:.1f}]"


@dataclass(frozen=True, slots=True)
class Difference(Estimate):
    """One system's corpus score minus another's, on the same sentences."""

    p_value: float
    """Two-sided. Identical outputs give 1, where sacrebleu's own test gives 0.001."""

    def __str__(self) -> str:
        return f"{self.value:+.1f} [{self.low:+.1f}, {self.high:+.1f}]"


@dataclass(frozen=True, slots=True)
class Correlation(Estimate):
    p_value: float

    def __str__(self) -> str:
        return f"{self.value:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"


def paired_bootstrap(system: Score, baseline: Score, seed: int = 0) -> Difference:
    return gain([system], [baseline], seed)


def estimate(draws: Sequence[Score], seed: int = 0) -> Estimate:
    """The score of several draws of one setting, such as samples of demonstrations, on the same sentences.

    Both sentences and draws are resampled, so the interval covers the luck of each.
    """
    (values,) = _resampled([draws], seed)
    return Estimate(_pooled(draws), *_interval(values))


def gain(draws: Sequence[Score], baseline: Sequence[Score], seed: int = 0) -> Difference:
    """One setting's `estimate` less another's."""
    ours, theirs = _resampled([draws, baseline], seed)
    gains = ours - theirs
    against = min(np.count_nonzero(gains <= 0), np.count_nonzero(gains >= 0))
    p_value = min(1.0, 2 * (int(against) + 1) / (RESAMPLES + 1))
    return Difference(_pooled(draws) - _pooled(baseline), *_interval(gains), p_value)


def spearman(first: Sequence[float], second: Sequence[float]) -> Correlation | None:
    """With the interval of Fieller et al. (1957). None for too few values, or if one side never varies."""
    from scipy.stats import spearmanr

    if len(first) < _FEWEST_RANKED or len(set(first)) == 1 or len(set(second)) == 1:
        return None
    found = spearmanr(first, second)
    centre = math.atanh(min(max(found.statistic, -1 + 1e-9), 1 - 1e-9))
    margin = _NORMAL_95 * math.sqrt(1.06 / (len(first) - 3))
    low, high = math.tanh(centre - margin), math.tanh(centre + margin)
    return Correlation(float(found.statistic), low, high, float(found.pvalue))


def _pooled(draws: Sequence[Score]) -> float:
    return float(draws[0].of(np.concatenate([draw.statistics for draw in draws]).sum(axis=0)))


def _interval(values: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def _resampled(settings: Sequence[Sequence[Score]], seed: int) -> NDArray[np.float64]:
    """A row of scores for each setting. All see the same resamples of the sentences."""
    dice = np.random.default_rng(seed)

    def weights(size: int) -> NDArray[np.int64]:
        return np.bincount(dice.integers(size, size=size), minlength=size)

    sentences = [weights(len(settings[0][0].statistics)) for _ in range(RESAMPLES)]
    rows = []
    for draws in settings:
        statistics = np.stack([draw.statistics for draw in draws])
        rows.append([draws[0].of(weights(len(draws)) @ (each @ statistics)) for each in sentences])
    return np.array(rows)
