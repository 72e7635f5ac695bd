"""The DAIL paper's quality estimator: a length-ratio gate and a perplexity-ratio gate (section 3.3)."""

import heapq
import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, quantiles

from ...core.length_ratio import MIN_PAIRS_TO_FIT, OUTLIER_SIGMAS, LengthRatio
from ...core.pairs import Pair
from ...core.verdicts import Reason, Verdict

Perplexities = Callable[[Sequence[str]], list[float]]
"""A language model's perplexity for each text. It is slow, so it gets few texts, in batches."""

Candidate = tuple[str, str]
"""A source segment and the output to judge."""

PERPLEXITY_SAMPLE = 48
# A sample of near-identical ratios must not make every other ratio an outlier.
_MIN_SPREAD = 0.2
DECILE_IN_SIGMAS = NormalDist().inv_cdf(0.9)


def unscored(texts: Sequence[str]) -> list[float]:
    """In place of a scorer, it leaves the perplexity gate open."""
    return [math.nan] * len(texts)


def sample_pairs(pairs: Sequence[Pair], size: int) -> list[Pair]:
    """The pairs with the lowest hashes: the same in both directions, and mostly the same as a pool grows."""
    return heapq.nsmallest(size, pairs, key=sampling_order)


def sampling_order(pair: Pair) -> int:
    return sum(zlib.crc32(text.encode(errors="replace")) for text in (pair.source, pair.target))


def log_ratios(candidates: Sequence[Candidate], perplexities: Perplexities) -> list[float | None]:
    """The log of output over source perplexity; None where a text is blank or cannot be scored."""
    texts = list(dict.fromkeys(text for both in candidates if all(map(str.strip, both)) for text in both))
    values = zip(texts, perplexities(texts) if texts else [], strict=True)
    logs = {text: math.log(value) for text, value in values if 0 < value < math.inf}
    return [
        logs[out] - logs[source] if source in logs and out in logs else None for source, out in candidates
    ]


@dataclass(frozen=True, slots=True)
class PerplexityRatio:
    """The log ratio's median, with a spread for each side because it is skewed.

    The spreads come from deciles, so a few bad pairs in the pool do not widen them.
    """

    median: float
    spread_below: float
    spread_above: float

    @classmethod
    def fit(cls, pairs: Sequence[Pair], perplexities: Perplexities) -> "PerplexityRatio | None":
        """The fitted distribution, or None with too few pairs that the model can score."""
        if len(pairs) < MIN_PAIRS_TO_FIT:
            return None
        sample = [(pair.source, pair.target) for pair in sample_pairs(pairs, PERPLEXITY_SAMPLE)]
        ratios = [ratio for ratio in log_ratios(sample, perplexities) if ratio is not None]
        if len(ratios) < MIN_PAIRS_TO_FIT:
            return None
        deciles = quantiles(ratios, n=10)
        low, median, high = deciles[0], deciles[4], deciles[8]
        below, above = (max(gap / DECILE_IN_SIGMAS, _MIN_SPREAD) for gap in (median - low, high - median))
        return cls(median, below, above)

    def sigmas(self, log_ratio: float) -> float:
        """How far a ratio lies from the median, in spreads of its own side; negative below it."""
        distance = log_ratio - self.median
        return distance / (self.spread_below if distance < 0 else self.spread_above)


@dataclass(frozen=True, slots=True)
class Deviations:
    """How far one candidate lies from the pool at each gate, in sigmas; 0 where a gate cannot tell."""

    length: float
    perplexity: float

    @property
    def reasons(self) -> tuple[Reason, ...]:
        signed = {
            Reason.TOO_SHORT: -self.length,
            Reason.TOO_LONG: self.length,
            Reason.LOW_PERPLEXITY: -self.perplexity,
            Reason.HIGH_PERPLEXITY: self.perplexity,
        }
        return tuple(reason for reason, sigmas in signed.items() if sigmas > OUTLIER_SIGMAS)

    @property
    def score(self) -> float:
        """1 at the centre of both distributions, and one half on the nearer gate's bound."""
        return 1 / (1 + (max(abs(self.length), abs(self.perplexity)) / OUTLIER_SIGMAS) ** 2)


@dataclass(frozen=True, slots=True)
class Gates:
    """The paper's judge. With too few pairs to fit, it rejects only empty outputs and scores no text."""

    length: LengthRatio | None
    perplexity: PerplexityRatio | None

    @classmethod
    def fit(cls, pairs: Sequence[Pair], perplexities: Perplexities) -> "Gates":
        """Fit both gates to trusted pairs that are turned to the direction being judged."""
        return cls(LengthRatio.fit(pairs), PerplexityRatio.fit(pairs, perplexities))

    @property
    def fitted(self) -> bool:
        return self.length is not None

    def length_sigmas(self, source: str, output: str) -> float:
        return self.length.sigmas(source, output) if self.length else 0.0

    def deviations(self, candidates: Sequence[Candidate], perplexities: Perplexities) -> list[Deviations]:
        ratios = log_ratios(candidates, perplexities) if self.perplexity else [None] * len(candidates)
        return [
            Deviations(
                self.length_sigmas(*candidate),
                self.perplexity.sigmas(ratio) if self.perplexity and ratio is not None else 0.0,
            )
            for candidate, ratio in zip(candidates, ratios, strict=True)
        ]

    def judge(self, candidates: Sequence[Candidate], perplexities: Perplexities) -> list[Verdict]:
        return [
            Verdict(0.0, (Reason.EMPTY,), self.fitted)
            if is_empty(*candidate)
            else Verdict(deviations.score, deviations.reasons, self.fitted)
            for candidate, deviations in zip(
                candidates, self.deviations(candidates, perplexities), strict=True
            )
        ]


def is_empty(source: str, output: str) -> bool:
    """A blank is empty, and so is bare punctuation for a source that has words."""
    if any(map(str.isalnum, source)):
        return not any(map(str.isalnum, output))
    return bool(source.strip()) and not output.strip()
