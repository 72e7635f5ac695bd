"""How often each source token was linked to each target token."""

from dataclasses import dataclass, field

import numpy as np

from .arrays import Floats, Ints, look_up, tally


@dataclass
class LinkCounts:
    couples: Ints
    counts: Floats
    # Later links are kept apart, so that adding some never copies the large table.
    _recent_couples: Ints = field(init=False, default_factory=lambda: np.zeros(0, np.int64))
    _recent_counts: Floats = field(init=False, default_factory=lambda: np.zeros(0, np.float32))

    @classmethod
    def learn(cls, sources: Ints, targets: Ints, weights: Floats) -> "LinkCounts":
        return cls(*tally(_couple(sources, targets), weights))

    def add(self, sources: Ints, targets: Ints, weights: Floats) -> None:
        couples, counts = tally(_couple(sources, targets), weights)
        counts += look_up(self._recent_couples, self._recent_counts, couples)
        # A look-up finds the first of equal keys, which is the newest sum.
        places = self._recent_couples.searchsorted(couples)
        self._recent_couples = np.insert(self._recent_couples, places, couples)
        self._recent_counts = np.insert(self._recent_counts, places, counts)

    def ends(self) -> tuple[Ints, Ints]:
        """The source and the target token behind each of `counts`."""
        return np.divmod(self.couples, 1 << 32)

    def between(self, sources: Ints, targets: Ints) -> Floats:
        couples = _couple(sources, targets)
        return look_up(self.couples, self.counts, couples) + look_up(
            self._recent_couples, self._recent_counts, couples
        )


def _couple(sources: Ints, targets: Ints) -> Ints:
    return (sources << 32) + targets
