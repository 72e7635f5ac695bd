"""Which neighbouring words change places in translation."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .corpus import UNLINKED, Text
from .language_model import Traits
from .ngrams import Ngrams

_KEPT_AND_SWAPPED = np.array([[0], [1]])
# Without evidence, words stay in order.
_PRIOR_KEPT = 100


@dataclass
class WordOrder:
    by_left: Ngrams
    by_right: Ngrams
    usual_odds: float

    @classmethod
    def learn(cls, text: Text, vocabulary: Traits) -> "WordOrder":
        tokens, first, last = (
            np.array(column, np.int64) for column in (text.tokens, text.first_link, text.last_link)
        )
        places = np.flatnonzero((last[:-1] != UNLINKED) & (last[1:] != UNLINKED))
        swapped = (first[places] > last[places + 1]).astype(np.int64)
        by_left, by_right = (
            Ngrams.learn(swapped, _clues(vocabulary.at(tokens[places + side]))) for side in (0, 1)
        )
        return cls(
            by_left,
            by_right,
            float(np.log((swapped.sum() + 1) / (len(swapped) - swapped.sum() + _PRIOR_KEPT))),
        )

    def swap_odds(self, tokens: Traits) -> Floats:
        """For each token but the last, the log odds that the next one's translation comes before its own."""
        left, right = (
            np.diff(model.log_lifts(_KEPT_AND_SWAPPED, _clues(tokens)), axis=0)[0]
            for model in (self.by_left, self.by_right)
        )
        odds: Floats = left[:-1] + right[1:] + self.usual_odds
        return odds


def _clues(tokens: Traits) -> list[Ints]:
    return [tokens.ending, tokens.word]
