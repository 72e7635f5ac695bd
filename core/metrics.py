"""Scores such as BLEU and chrF++, kept as per-sentence statistics so that they can be resampled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from .languages import Language

# With the default tokenizer, a script without spaces scores a BLEU of 0.
_TOKENIZERS = {"Hans": "zh", "Hant": "zh"} | dict.fromkeys(
    ("Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"), "char"
)


@dataclass(frozen=True, eq=False)
class Score:
    statistics: NDArray[Any]
    """One row a sentence. Any sum of rows gives a corpus score."""
    of: Callable[[NDArray[Any]], float]
    """The score for a sum of rows."""
    signature: str

    @property
    def value(self) -> float:
        return self.of(self.statistics.sum(axis=0))

    def by_sentence(self) -> NDArray[np.float64]:
        return np.array([self.of(row) for row in self.statistics])


def chrf(outputs: Sequence[str], references: Sequence[str]) -> Score:
    """chrF++ (Popović 2017)."""
    return _score(CHRF(word_order=2), outputs, references)


def bleu(outputs: Sequence[str], references: Sequence[str], language: Language) -> Score:
    tokenizer = _TOKENIZERS.get(language.code.partition("_")[2], "13a")
    return _score(BLEU(tokenize=tokenizer, force=True), outputs, references)


def averaged(values: Sequence[float], signature: str) -> Score:
    """For a metric such as COMET, whose corpus score is the mean of its sentence scores."""
    return Score(np.array([(value, 1) for value in values]), lambda total: total[0] / total[1], signature)


def _score(metric: Any, outputs: Sequence[str], references: Sequence[str]) -> Score:
    statistics = np.array(metric._extract_corpus_statistics(outputs, [references]), dtype=np.int64)
    return Score(
        statistics,
        lambda totals: float(metric._compute_score_from_stats(totals.tolist()).score),
        str(metric.get_signature()),
    )
