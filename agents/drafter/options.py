"""The ways to translate a stretch of the source, and what speaks for each."""

from collections.abc import Sequence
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
    # A guess at an unknown word.
    copy: float = 0
    copied_name: float = 0
    foreign: float = 0
    near_match: float = 0
    near_distance: float = 0
    respelled: float = 0
    respelling: float = 0
    attested: float = 0
    attested_distance: float = 0
    guessed_name: float = 0
    # Two neighbours that change places.
    swap: float = 0

    def vector(self) -> Floats:
        return np.array(self, np.float32)


BIGRAM_FEATURES = slice(3)

WEIGHTS = Features(
    fluency=0.66,
    elision=0.3,
    agreement=0.17,
    commonness=0.13,
    words=1.81,
    letters=1.78,
    phrase=0.53,
    long_phrase=1.2,
    probability=0.57,
    rarity=-3.0,
    forward=0.32,
    backward=0.64,
    omission=-8.56,
    overruled=-8.0,
    entry=4.0,
    copy=-6.42,
    copied_name=4.32,
    foreign=-13.01,
    near_match=-0.7,
    near_distance=-30.22,
    respelled=-3.27,
    respelling=1.26,
    attested=-1.94,
    attested_distance=-29.03,
    guessed_name=-2.53,
    swap=0.06,
)
"""One set for all languages, from `benchmarks/draft_tuning.py`."""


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


def placed(steps: Sequence[Step], start: int = 0) -> tuple[Word, ...]:
    """The steps' words, with their origins counted from `start`."""
    return tuple(
        Word(key, form, None if origin is None else origin + step.start - start, spaced)
        for step in steps
        for key, form, origin, spaced in step.option.words
    )
