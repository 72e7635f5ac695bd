"""The ways to translate a stretch of the source, and what speaks for each."""

from typing import NamedTuple

import numpy as np

from ...stores.lexicon.arrays import Floats


class Features(NamedTuple):
    """The terms of a log-linear model (Och and Ney 2002). The same fields hold the weights."""

    # The target language's bigrams, in the order of `LanguageModel.scores`.
    fluency: float = 0
    elision: float = 0
    agreement: float = 0
    # Any option.
    commonness: float = 0
    words: float = 0
    letters: float = 0
    likeness: float = 0
    # A phrase of the pairs.
    phrase: float = 0
    long_phrase: float = 0
    probability: float = 0
    rarity: float = 0
    forward: float = 0
    backward: float = 0
    omission: float = 0
    overruled: float = 0
    entry: float = 0
    # A guess at a rare or unknown word.
    copy: float = 0
    copied_name: float = 0
    near_match: float = 0
    near_distance: float = 0
    respelled: float = 0
    respelling: float = 0
    attested: float = 0
    attested_distance: float = 0
    guessed_name: float = 0
    # Two neighbours that change places.
    swap: float = 0
    swap_odds: float = 0

    def vector(self) -> Floats:
        return np.array(self, np.float32)


BIGRAM_FEATURES = slice(3)

WEIGHTS = Features(
    fluency=0.55,
    elision=0.16,
    agreement=0.44,
    commonness=0.13,
    words=1.77,
    letters=2.27,
    likeness=0.8,
    phrase=0.44,
    long_phrase=1.6,
    probability=0.71,
    rarity=-3.56,
    forward=0.42,
    backward=0.47,
    omission=-6.73,
    overruled=-2.0,
    entry=4.0,
    copy=-7.84,
    copied_name=5.92,
    near_match=-0.94,
    near_distance=-29.54,
    respelled=-4.3,
    respelling=1.59,
    attested=-3.45,
    attested_distance=-27.28,
    guessed_name=-3.36,
    swap=0.67,
    swap_odds=0.41,
)
"""One set for all languages."""


class Word(NamedTuple):
    """A token of the draft."""

    key: str
    form: str
    """How it is written inside a sentence; empty for a copy of its source token."""
    origin: int | None = 0
    """The source token that it translates, counted from the start of its option."""
    spaced: bool | None = None
    """Whether a space comes before it, where its phrase shows that."""


class Option(NamedTuple):
    words: tuple[Word, ...]
    features: Floats


class Step(NamedTuple):
    """An option for the source tokens from `start` up to `end`."""

    start: int
    end: int
    option: Option
