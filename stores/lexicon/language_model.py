"""Which token follows which in one language."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .ngrams import Ngrams, code
from .tokens import romanize


class Traits(NamedTuple):
    """What the models see of some tokens. An unknown word still has a known initial and ending."""

    word: Ints
    initial: Ints
    ending: Ints

    @classmethod
    def of(cls, keys: Sequence[str]) -> "Traits":
        return cls(*np.array([_traits(key) for key in keys], np.int64).reshape(-1, 3).T)

    def at(self, places: Ints) -> "Traits":
        return Traits(*(trait[places] for trait in self))


@lru_cache(maxsize=1 << 16)
def _traits(key: str) -> tuple[int, int, int]:
    return code(key), code(romanize(key)[:1]), code(f"-{key[-2:]}" if len(key) > 3 else key)


@dataclass
class LanguageModel:
    """Bigrams of words; of a word and the next initial, for elision; and of endings, for agreement."""

    words: Ngrams
    initials: Ngrams
    endings: Ngrams

    @classmethod
    def learn(cls, before: Traits, after: Traits) -> "LanguageModel":
        return cls(
            Ngrams.learn(after.word, [before.ending, before.word]),
            Ngrams.learn(after.initial, [before.word]),
            Ngrams.learn(after.ending, [before.ending]),
        )

    def scores(self, before: Traits, after: Traits) -> Floats:
        """For each bigram: its log probability, and the log lifts of the initial and of the ending."""
        return np.column_stack(
            (
                self.words.log_probabilities(after.word, [before.ending, before.word]),
                self.initials.log_lifts(after.initial, [before.word]),
                self.endings.log_lifts(after.ending, [before.ending]),
            )
        )

    def commonness(self, tokens: Traits) -> Floats:
        return self.words.log_probabilities(tokens.word, ())
