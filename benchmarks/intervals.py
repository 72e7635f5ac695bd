"""The AUC of a judge's scores, and bootstrap intervals for any statistic."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata

from everglot.core.significance import RESAMPLES

Rows = NDArray[np.float64]


def worst_fifth_auc(scores: Rows, quality: Rows) -> float:
    """The chance that an output from the worst fifth scores below one from the rest."""
    worst = quality <= np.quantile(quality, 0.2)
    count, rest = int(worst.sum()), int((~worst).sum())
    return float((rankdata(-scores)[worst].sum() - count * (count + 1) / 2) / (count * rest))


def with_interval(statistic: Callable[..., float], groups: Sequence[Sequence[ArrayLike]], form: str) -> str:
    """The mean over groups of columns, with a bootstrap 95% interval. Rows with NaN are left out."""
    random = np.random.default_rng(0)
    tables = [
        table[:, ~np.isnan(table).any(axis=0)] for table in (np.array(group, float) for group in groups)
    ]
    resampled = [
        np.mean([statistic(*random.choice(table, table.shape[1], axis=1)) for table in tables])
        for _ in range(RESAMPLES)
    ]
    low, high = np.quantile(resampled, [0.025, 0.975])
    return f"{np.mean([statistic(*table) for table in tables]):{form}} [{low:{form}}, {high:{form}}]"
