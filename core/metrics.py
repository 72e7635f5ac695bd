"""BLEU and chrF++ from sacrebleu, kept as per-sentence statistics so that they can be resampled."""

from collections.abc import Sequence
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
    metric: Any
    statistics: NDArray[np.int64]
    """One row a sentence. Any sum of rows gives a corpus score."""

    @property
    def value(self) -> float:
        return self.of(self.statistics.sum(axis=0))

    @property
    def signature(self) -> str:
        return str(self.metric.get_signature())

    def of(self, totals: NDArray[np.int64]) -> float:
        return float(self.metric._compute_score_from_stats(totals.tolist()).score)

    def by_sentence(self) -> NDArray[np.float64]:
        return np.array([self.of(row) for row in self.statistics])


def chrf(outputs: Sequence[str], references: Sequence[str]) -> Score:
    """chrF++ (Popović 2017)."""
    return _score(CHRF(word_order=2), outputs, references)


def bleu(outputs: Sequence[str], references: Sequence[str], language: Language) -> Score:
    tokenizer = _TOKENIZERS.get(language.code.partition("_")[2], "13a")
    return _score(BLEU(tokenize=tokenizer, force=True), outputs, references)


def _score(metric: Any, outputs: Sequence[str], references: Sequence[str]) -> Score:
    return Score(metric, np.array(metric._extract_corpus_statistics(outputs, [references]), dtype=np.int64))
