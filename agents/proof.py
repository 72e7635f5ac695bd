"""Deciding between recipes: a cheap race to find one challenger, then a test that it must pass."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import stdtrit

T = TypeVar("T")
Gains = NDArray[np.float64]
"""A challenger's score minus the current recipe's, for each sentence."""

LIFETIME_ERROR = 0.05
FIRST_HEAT = 6
CHRF_SWING = 12.0
_FIRST_LOOK = 16


@dataclass(frozen=True, slots=True)
class Proof:
    pairs: int
    gain: float
    lower_bound: float
    error_rate: float
    """The chance that `lower_bound` lies above the true gain."""
    needed: float = 0.0

    @property
    def holds(self) -> bool:
        return self.lower_bound > self.needed


def race(challengers: Sequence[T], gains: Callable[[T, int], Gains], size: int) -> T | None:
    """Successive halving (Karnin et al. 2013). `gains(challenger, n)` runs it on the first n of `size` pairs.

    Of equals, the earlier wins. None if not even the winner is ahead of the current recipe.
    """
    left = list(challengers)
    for count in _doubling(FIRST_HEAT, size):
        results = {challenger: _mean_and_error(gains(challenger, count)) for challenger in left}
        left.sort(key=lambda challenger: -results[challenger][0])
        if not left or count == size:
            return left[0] if left and results[left[0]][0] > 0 else None
        lead, lead_error = results[left[0]]
        left = [
            challenger
            for challenger in left[: math.ceil(len(left) / 2)]
            if sum(results[challenger]) >= max(lead - lead_error, 0)
        ]
        if len(left) == 1 and lead > 2 * lead_error:
            return left[0]
    return None


def prove(
    gains: Callable[[int], Gains],
    size: int,
    earlier_attempts: int,
    needed: float = 0.0,
    swing: float = CHRF_SWING,
) -> Proof:
    """A paired one-sided test that the gain exceeds `needed`, on pairs that did not choose the challenger.

    `gains(n)` runs the first n of `size` pairs, and n doubles until the outcome is plain. Attempt k gets
    1/(k(k+1)) of the error rate, and those shares sum to 1 however long the loop runs. Half of an attempt's
    share goes to its last look, and the rest to the others. Each look counts one unseen loss of `swing`, so
    that a few like outputs cannot pass for certainty.
    """
    attempt = earlier_attempts + 1
    error_rate = LIFETIME_ERROR / (attempt * (attempt + 1))
    looks = _doubling(_FIRST_LOOK, size)
    for count in looks:
        seen = gains(count)
        mean, error = _mean_and_error(seen)
        share = 1 / 2 if count == size else 1 / (2 * (len(looks) - 1))
        bound = _lower_bound(np.append(seen, needed - swing), share * error_rate)
        last_margin = -float(stdtrit(size - 1, error_rate / 2)) * error * math.sqrt(count / size)
        is_hopeless = mean + error - last_margin <= needed
        if bound > needed or is_hopeless:
            break
    return Proof(len(seen), mean, bound, error_rate, needed)


def _doubling(first: int, last: int) -> list[int]:
    return [*(first * 2**step for step in range(last.bit_length()) if first * 2**step < last), last]


def _mean_and_error(gains: Gains) -> tuple[float, float]:
    return float(gains.mean()), float(gains.std()) / math.sqrt(max(len(gains) - 1, 1))


def _lower_bound(gains: Gains, error_rate: float) -> float:
    """Of the mean, by empirical likelihood (Owen 1988). A t-test is too trusting of skewed gains."""
    allowed = float(stdtrit(len(gains) - 1, error_rate)) ** 2 / 2

    def weights(log_distance: float) -> Gains:
        inverses = 1 / (gains - gains.min() + math.exp(log_distance))
        return np.asarray(inverses / inverses.sum())

    def excess(log_distance: float) -> float:
        return float(-np.log(len(gains) * weights(log_distance)).sum()) - allowed

    return float(weights(brentq(excess, -200, 20)) @ gains if np.ptp(gains) else gains[0])
