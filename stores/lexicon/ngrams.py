"""A smoothed table of outcomes after ever longer contexts, which every n-gram model here is built on."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, look_up, tally

_DISCOUNT = 0.8
# An odd 64-bit multiplier; products wrap around, which makes them hashes.
_MIX = np.int64(-7046029254386353131)


def code(text: str) -> int:
    """A number for a text that is the same in every process; zero for the empty text."""
    return zlib.crc32(text.encode(errors="replace"))


@dataclass
class Ngrams:
    """Interpolated Kneser-Ney smoothing (Chen and Goodman 1998).

    A context is a sequence of clues, the most telling first; the last clue is the first to be given up.
    """

    grams: Ints
    gram_shares: Floats
    contexts: Ints
    context_shares: Floats
    """The probability that each context keeps for outcomes seen after it."""
    unseen: float

    @classmethod
    def learn(cls, outcomes: Ints, clues: Sequence[Ints]) -> "Ngrams":
        events = np.arange(len(outcomes))
        levels = []
        for context in reversed(_contexts(clues)):
            context = np.broadcast_to(context, outcomes.shape)[events]
            grams, first, counts = np.unique(
                _join(context, outcomes[events]), return_index=True, return_counts=True
            )
            contexts, group = np.unique(context[first], return_inverse=True)
            shares = ((counts - _DISCOUNT) / np.bincount(group, counts)[group]).astype(np.float32)
            levels.append((grams, shares, contexts[group]))
            # A shorter context counts the longer ones that an outcome follows, not its occurrences.
            events = events[first]
        grams, shares, contexts = (np.concatenate(column) for column in zip(*levels, strict=True))
        return cls(*tally(grams, shares), *tally(contexts, shares), unseen=1 / (len(events) + 2))

    def log_probabilities(self, outcomes: Ints, clues: Sequence[Ints]) -> Floats:
        """The clues and the outcomes are broadcast against each other."""
        probability = np.full((), self.unseen, np.float32)
        for context in _contexts(clues):
            spare = 1 - look_up(self.contexts, self.context_shares, context)
            probability = (
                look_up(self.grams, self.gram_shares, _join(context, outcomes)) + spare * probability
            )
        return np.log(probability)

    def log_lifts(self, outcomes: Ints, clues: Sequence[Ints]) -> Floats:
        """How much likelier the clues make each outcome."""
        return self.log_probabilities(outcomes, clues) - self.log_probabilities(outcomes, ())


def _contexts(clues: Sequence[Ints]) -> list[Ints]:
    contexts = [np.ones(1, np.int64)]
    for clue in clues:
        contexts.append(_join(contexts[-1], clue))
    return contexts


def _join(context: Ints, clue: Ints) -> Ints:
    return (context ^ (context >> 29)) * _MIX + clue
