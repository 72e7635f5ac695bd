"""The word-aligned pairs, indexed so that any phrase's occurrences are found at once."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from .arrays import Flags, Floats, Ints, sum_by

UNLINKED = -1
_SORTED_DEPTH = 16


@dataclass
class Text:
    """One side of the pairs, as a run of tokens with a boundary (0) around each segment.

    The columns are `array`s, which grow cheaply and are quick to read one item at a time.
    """

    tokens: "array[int]" = field(default_factory=lambda: array("i", [0]))
    spaced: "array[int]" = field(default_factory=lambda: array("b", [0]))
    """Whether white space comes before each token."""
    first_link: "array[int]" = field(default_factory=lambda: array("i", [UNLINKED]))
    last_link: "array[int]" = field(default_factory=lambda: array("i", [UNLINKED]))
    """The range of positions on the other side that each token is linked to."""
    boundaries: "array[int]" = field(default_factory=lambda: array("i", [0]))
    counts: "array[float]" = field(default_factory=lambda: array("f"))
    """The weighted occurrences of each token of the vocabulary."""
    # Suffix arrays. Human pairs have their own, so that a sample never misses them among a teacher's.
    human_index: "array[int]" = field(default_factory=lambda: array("i"))
    teacher_index: "array[int]" = field(default_factory=lambda: array("i"))
    _recent_index: "array[int]" = field(init=False, default_factory=lambda: array("i"))

    def extend(self, tokens: Ints, spaced: Flags, weights: Floats, linked: Ints, links: Ints) -> None:
        """Append a run whose opening boundary is this text's last. `linked` are positions in the run."""
        first, last = np.full(len(tokens), np.iinfo(np.int32).max), np.full(len(tokens), UNLINKED)
        np.minimum.at(first, linked, links)
        np.maximum.at(last, linked, links)
        for column, values in (
            (self.boundaries, np.flatnonzero(tokens == 0) + len(self.tokens) - 1),
            (self.tokens, tokens),
            (self.spaced, spaced),
            (self.first_link, np.minimum(first, last)),
            (self.last_link, last),
        ):
            column.frombytes(values[1:].astype(column.typecode).tobytes())
        distinct, groups = np.unique(tokens, return_inverse=True)
        self.counts.extend([0.0] * (int(distinct[-1]) + 1 - len(self.counts)))
        for token, weight in zip(distinct.tolist(), sum_by(groups, weights).tolist(), strict=True):
            self.counts[token] += weight

    def index_all(self, human_segments: Flags) -> None:
        """Sort every position by the tokens that follow it, doubling the sorted depth each round."""
        ranks, depth = np.array(self.tokens, np.int64) + 1, 1
        while depth < _SORTED_DEPTH:
            following = np.pad(ranks, (0, depth))[depth:]
            ranks = np.unique((ranks << 32) + following, return_inverse=True)[1] + 1
            depth *= 2
        order = ranks[:-1].argsort(kind="stable").astype(np.int32)
        human = np.repeat(human_segments, np.diff(self.boundaries))[order]
        self.human_index = array("i", order[human].tobytes())
        self.teacher_index = array("i", order[~human].tobytes())

    def index_from(self, start: int) -> None:
        """Index the positions of segments that were appended after `index_all`."""
        for position in range(start, len(self.tokens) - 1):
            insort(self._recent_index, position, key=self._sort_key)

    def _sort_key(self, position: int) -> "array[int]":
        # What follows a closing boundary may change, so it must not count.
        end = self.boundaries[bisect_right(self.boundaries, position)] + 1
        return self.tokens[position : min(position + _SORTED_DEPTH, end)]

    def find(self, phrase: Sequence[int], sample: int) -> Iterator[tuple[int, float]]:
        """An even sample of the phrase's positions, each with how many occurrences it stands for."""
        tokens, wanted = self.tokens, array("i", phrase)
        head = wanted[:_SORTED_DEPTH]
        depth = len(head)

        def opening(position: int) -> "array[int]":
            return tokens[position : position + depth]

        for index in filter(None, (self.human_index, self.teacher_index, self._recent_index)):
            low = bisect_left(index, head, key=opening)
            if low == len(index) or opening(index[low]) != head:
                continue
            found = bisect_right(index, head, low, key=opening) - low
            taken = min(found, sample)
            for step in range(taken):
                position = index[low + (2 * step + 1) * found // (2 * taken)]
                if depth == len(wanted) or tokens[position : position + len(wanted)] == wanted:
                    yield position, found / taken

    def segment_at(self, position: int) -> int:
        return bisect_right(self.boundaries, position) - 1

    def count(self, token: int) -> float:
        return self.counts[token] if 0 <= token < len(self.counts) else 0.0

    def counts_of(self, tokens: Sequence[int]) -> Floats:
        return np.array([self.count(token) for token in tokens], np.float32)


@dataclass
class Provenance:
    """The pair behind each segment."""

    ids: "array[int]" = field(default_factory=lambda: array("q"))
    human: "array[int]" = field(default_factory=lambda: array("b"))
    _removed_before: dict[int, int] = field(init=False, default_factory=dict)

    def remove(self, pair_id: int) -> None:
        """Retire the segments that have this id so far; a later one may use it again."""
        self._removed_before[pair_id] = len(self.ids)

    def is_live(self, segment: int) -> bool:
        return segment >= self._removed_before.get(self.ids[segment], 0)
