"""How often each source token was linked to each target token."""

from dataclasses import dataclass, field

import numpy as np

from .alignment import EarlierLinks
from .arrays import Floats, Ints, look_up, tally


@dataclass
class LinkCounts:
    couples: Ints
    counts: Floats
    usual_targets: Ints
    usual_sources: Ints
    """For each token, the one on the other side that it was most linked to; the boundary if none."""
    # Later links are kept apart, so that adding some never copies the large table.
    _recent_couples: Ints = field(init=False, default_factory=lambda: np.zeros(0, np.int64))
    _recent_counts: Floats = field(init=False, default_factory=lambda: np.zeros(0, np.float32))

    @classmethod
    def learn(cls, sources: Ints, targets: Ints, weights: Floats) -> "LinkCounts":
        links = cls(*tally(_couple(sources, targets), weights), np.zeros(0, np.int64), np.zeros(0, np.int64))
        links._note_usual(links.couples)
        return links

    def add(self, sources: Ints, targets: Ints, weights: Floats) -> None:
        couples, counts = tally(_couple(sources, targets), weights)
        counts += look_up(self._recent_couples, self._recent_counts, couples)
        # A look-up finds the first of equal keys, which is the newest sum.
        places = self._recent_couples.searchsorted(couples)
        self._recent_couples = np.insert(self._recent_couples, places, couples)
        self._recent_counts = np.insert(self._recent_counts, places, counts)
        self._note_usual(couples)

    def _note_usual(self, couples: Ints) -> None:
        sources, targets = np.divmod(couples, 1 << 32)
        self.usual_targets = _with_usual(self.usual_targets, sources, targets, self.between)
        self.usual_sources = _with_usual(self.usual_sources, targets, sources, self.reversed_between)

    def ends(self) -> tuple[Ints, Ints]:
        """The source and the target token behind each of `counts`."""
        return np.divmod(self.couples, 1 << 32)

    def between(self, sources: Ints, targets: Ints) -> Floats:
        couples = _couple(sources, targets)
        return look_up(self.couples, self.counts, couples) + look_up(
            self._recent_couples, self._recent_counts, couples
        )

    def reversed_between(self, targets: Ints, sources: Ints) -> Floats:
        return self.between(sources, targets)


def _with_usual(usual: Ints, tokens: Ints, others: Ints, between: EarlierLinks) -> Ints:
    usual = np.pad(usual, (0, max(tokens.max(initial=0) + 1 - len(usual), 0)))
    counts = between(tokens, others)
    order = np.lexsort((-counts, tokens))
    best = order[np.unique(tokens[order], return_index=True)[1]]
    best = best[counts[best] >= between(tokens[best], usual[tokens[best]])]
    usual[tokens[best]] = others[best]
    return usual


def _couple(sources: Ints, targets: Ints) -> Ints:
    return (sources << 32) + targets
