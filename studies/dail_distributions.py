"""DAIL's distributions: the ratios that its gates fit, and how far outputs stray from the references'."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from ..agents.judge.gates import PERPLEXITY_SAMPLE, Gates, log_ratios, sample_pairs
from ..core.length_ratio import MIN_DEVIATION, MIN_PAIRS_TO_FIT, OUTLIER_SIGMAS, length_ratio
from ..core.metrics import Score
from ..core.significance import Estimate, estimate
from .dail_instructions import direction
from .lab import Lab
from .tables import Row, Table
from .trials import Trial

_BINS = 12


@dataclass(frozen=True, slots=True)
class _Divergence(Estimate):
    def __str__(self) -> str:
        return f"{self.value:.2f} [{self.low:.2f}, {self.high:.2f}]"


def divergences(trials: Mapping[str, Trial]) -> list[Row]:
    rows: list[Row] = []
    for name, trial in trials.items():
        wanted, found = (
            np.array(list(map(length_ratio, trial.sources, texts)))
            for texts in (trial.references, trial.outputs)
        )
        moments = np.column_stack([np.ones(len(found)), wanted, wanted**2, found, found**2])
        divergence = _Divergence(*astuple(estimate([Score(moments, _divergence, "")])))
        ours, theirs = (f"{ratios.mean():.2f} ± {ratios.std():.2f}" for ratios in (found, wanted))
        rows.append({"Method": name, "KL": divergence, "Mean": ours, "References": theirs})
    return rows


def _divergence(sums: NDArray[np.float64]) -> float:
    """KL(references || outputs) in nats, between the Gaussians that have these sums of moments."""
    wanted, wanted_square, found, found_square = sums[1:] / sums[0]
    theirs = max(wanted_square - wanted**2, MIN_DEVIATION**2)
    ours = max(found_square - found**2, MIN_DEVIATION**2)
    return float(math.log(ours / theirs) + (theirs + (wanted - found) ** 2) / ours - 1) / 2


@dataclass(frozen=True)
class _Fit:
    name: str
    values: Sequence[float]
    centre: float
    spreads: tuple[float, float]
    """Below the centre, and above it."""
    unit: Callable[[float], float] = float
    """From the scale of the fit to that of the ratio."""

    def at(self, sigmas: float) -> float:
        return self.centre + sigmas * self.spreads[sigmas > 0]

    def row(self) -> Row:
        low, high = self.at(-OUTLIER_SIGMAS), self.at(OUTLIER_SIGMAS)
        ratios = np.array(list(map(self.unit, self.values)))
        skewness = ((ratios - ratios.mean()) ** 3).mean() / ratios.std() ** 3 if np.ptp(ratios) else 0
        return {
            "Ratio of": self.name,
            "Centre": self.unit(self.centre),
            "Gate": f"{self.unit(low):.3g} to {self.unit(high):.3g}",
            "Outside, %": 100 * sum(not low <= value <= high for value in self.values) / len(self.values),
            "Skewness": float(skewness),
            "Pairs": len(self.values),
        }

    def histogram(self) -> list[Row]:
        edges, normal = np.linspace(-OUTLIER_SIGMAS, OUTLIER_SIGMAS, _BINS + 1).tolist(), NormalDist()
        counts, _ = np.histogram(self.values, list(map(self.at, edges)))
        shares = {
            "the pool": (counts / len(self.values)).tolist(),
            "the fit": [normal.cdf(high) - normal.cdf(low) for low, high in pairwise(edges)],
        }
        middles = [self.unit(self.at((low + high) / 2)) for low, high in pairwise(edges)]
        return [
            {"In": line, "Ratio": float(f"{middle:.3g}"), "Share, %": 100 * share}
            for line, values in shares.items()
            for middle, share in zip(middles, values, strict=True)
        ]


def fitted(labs: Sequence[Lab]) -> list[Table]:
    """The gates' fits in each direction, and their shapes in the first."""
    fits = list(map(_fits, labs))
    if not fits[0]:
        labs[0].notes.append(f"No distribution was fitted: that needs {MIN_PAIRS_TO_FIT} pairs.")
        return []
    rows = [direction(lab) | fit.row() for lab, its_fits in zip(labs, fits, strict=True) for fit in its_fits]
    return [
        Table("The fitted ratios of target to source", rows, "Centre"),
        *(Table(f"The ratio of {fit.name}", fit.histogram(), "Share, %", "Ratio") for fit in fits[0]),
    ]


def _fits(lab: Lab) -> list[_Fit]:
    pairs, perplexities = lab.knowledge.pool.trusted.pairs, lab.project.workspace.roles.perplexities
    gates, fits = Gates.fit(pairs, perplexities), []
    if length := gates.length:
        ratios = [length_ratio(pair.source, pair.target) for pair in pairs]
        fits.append(_Fit("length", ratios, length.mean, (length.deviation, length.deviation)))
    if fit := gates.perplexity:
        sample = [(pair.source, pair.target) for pair in sample_pairs(pairs, PERPLEXITY_SAMPLE)]
        logs = [each for each in log_ratios(sample, perplexities) if each is not None]
        fits.append(_Fit("perplexity", logs, fit.median, (fit.spread_below, fit.spread_above), math.exp))
    return fits
