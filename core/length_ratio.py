"""The Gaussian of character length ratios (Gale and Church 1991; DAIL, section 3.2)."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .pairs import Pair

MIN_PAIRS_TO_FIT = 20
OUTLIER_SIGMAS = 3.0
# A pool of near-identical ratios must not make every other ratio an outlier.
MIN_DEVIATION = 0.05
_SCALE = 2**52


def length_ratio(source: str, target: str) -> float:
    return len(target) / max(len(source), 1)


@dataclass(frozen=True, slots=True)
class LengthRatio:
    mean: float
    deviation: float

    @classmethod
    def fit(cls, pairs: Sequence[Pair]) -> "LengthRatio | None":
        """The fitted distribution, or None with too few pairs."""
        return RatioSums.of(pairs).fit()

    def sigmas(self, source: str, target: str) -> float:
        """How far a pair lies from the mean, in deviations; negative when the target is short."""
        return (length_ratio(source, target) - self.mean) / self.deviation


@dataclass(frozen=True, slots=True)
class RatioSums:
    """All that a fit needs. They are whole numbers, so pairs can come and go with no rounding."""

    count: int
    total: int
    squares: int

    @classmethod
    def of(cls, pairs: Iterable[Pair]) -> "RatioSums":
        ratios = [round(_SCALE * length_ratio(pair.source, pair.target)) for pair in pairs]
        return cls(len(ratios), sum(ratios), sum(ratio**2 for ratio in ratios))

    def __add__(self, other: "RatioSums") -> "RatioSums":
        return RatioSums(self.count + other.count, self.total + other.total, self.squares + other.squares)

    def __sub__(self, other: "RatioSums") -> "RatioSums":
        return self + RatioSums(-other.count, -other.total, -other.squares)

    def fit(self) -> LengthRatio | None:
        if self.count < MIN_PAIRS_TO_FIT:
            return None
        deviation = math.sqrt(self.count * self.squares - self.total**2) / (self.count * _SCALE)
        return LengthRatio(self.total / (self.count * _SCALE), max(deviation, MIN_DEVIATION))
