"""The Gaussian of character length ratios (Gale and Church 1991; DAIL, section 3.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from .pairs import Pair

MIN_PAIRS_TO_FIT = 20
OUTLIER_SIGMAS = 3.0
# A pool of near-identical ratios must not make every other ratio an outlier.
MIN_DEVIATION = 0.05


def length_ratio(source: str, target: str) -> float:
    return len(target) / max(len(source), 1)


@dataclass(frozen=True, slots=True)
class LengthRatio:
    mean: float
    deviation: float

    @classmethod
    def fit(cls, pairs: Sequence[Pair]) -> "LengthRatio | None":
        """The fitted distribution, or None with too few pairs."""
        if len(pairs) < MIN_PAIRS_TO_FIT:
            return None
        ratios = [length_ratio(pair.source, pair.target) for pair in pairs]
        return cls(fmean(ratios), max(pstdev(ratios), MIN_DEVIATION))

    def sigmas(self, source: str, target: str) -> float:
        """How far a pair lies from the mean, in deviations; negative when the target is short."""
        return (length_ratio(source, target) - self.mean) / self.deviation
