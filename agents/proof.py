"""Deciding between recipes: a cheap race to find one challenger, then a test that it must pass."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

T = TypeVar("T")
Gains = NDArray[np.float64]
"""A challenger's score minus the current recipe's, for each sentence."""

LIFETIME_ERROR = 0.05
_FIRST_HEAT = 8


@dataclass(frozen=True, slots=True)
class Proof:
    pairs: int
    gain: float
    lower_bound: float
    error_rate: float
    """The chance that `lower_bound` lies above the true gain."""

    @property
    def holds(self) -> bool:
        return self.lower_bound > 0


def race(challengers: Sequence[T], gains: Callable[[T, int], Gains], size: int) -> T | None:
    """Successive halving (Karnin et al. 2013). `gains(challenger, n)` runs it on the first n of `size` pairs.

    None if not even the winner is ahead of the current recipe.
    """
    left, count = list(challengers), min(_FIRST_HEAT, size)
    while left:
        means = {challenger: gains(challenger, count).mean() for challenger in left}
        left.sort(key=lambda challenger: -means[challenger])
        if count == size:
            return left[0] if means[left[0]] > 0 else None
        left, count = left[: math.ceil(len(left) / 2)], min(2 * count, size)
    return None


def prove(gains: Gains, earlier_attempts: int) -> Proof:
    """A paired one-sided t-test, on pairs that played no part in choosing the challenger.

    Attempt k gets 1/(k(k+1)) of the error rate. Those shares sum to 1, however long the loop runs.
    """
    attempt = earlier_attempts + 1
    error_rate = LIFETIME_ERROR / (attempt * (attempt + 1))
    margin = -stdtrit(len(gains) - 1, error_rate) * gains.std(ddof=1) / math.sqrt(len(gains))
    return Proof(len(gains), float(gains.mean()), float(gains.mean() - margin), error_rate)
