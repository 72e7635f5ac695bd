"""Word alignment: a hidden Markov model (Vogel et al. 1996) in each direction, trained to agree
(Liang et al. 2006). It aligns any sequences of integers, so it also serves for letters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Flags, Floats, Ints, sum_by

_DIAGONAL_ROUNDS = 3
_MARKOV_ROUNDS = 2
_DIAGONAL_TENSION = 2.0
_UNALIGNED = 0.2
_LOOK_ALIKE = 0.5
_SMOOTHING = 2.0
_FLOOR = 1e-7
_WEAKEST_LINK = 0.05
# Longer pairs are cut along the diagonal, and larger pools into shards: time stays linear, memory flat.
_LONGEST = 120
_SHARD_CELLS = 16_000_000
_BATCH = 128


@dataclass(frozen=True, slots=True)
class Sequences:
    """One side of the pairs to align. Item 0 is a boundary, which opens and closes every sequence."""

    items: Ints
    looks: Ints
    """Items with the same non-zero look are likely to translate each other."""
    earlier_counts: Floats | None = None
    """How often each of `items` occurred in pairs that were aligned before."""


class Links(NamedTuple):
    """Positions in the two sides' items, and the probability that they translate each other."""

    sources: Ints
    targets: Ints
    probabilities: Floats


EarlierLinks = Callable[[Ints, Ints], Floats]


def align(source: Sequences, target: Sequences, earlier: EarlierLinks | None = None) -> Links:
    """`earlier` says how often source and target items were linked in pairs that were aligned before."""
    spans = _spans(source.items, target.items)
    shards = -(-int((spans[:, 1] * spans[:, 3]).sum()) // _SHARD_CELLS)
    found = [Links(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))]
    for shard in range(shards):
        found.extend(_Shard(source, target, spans[shard::shards], earlier).links())
    return Links(*(np.concatenate(column) for column in zip(*found, strict=True)))


def _spans(source: Ints, target: Ints) -> Ints:
    """Rows of (source start, source length, target start, target length), like lengths together."""
    bounds = [np.flatnonzero(items == 0) for items in (source, target)]
    lengths = [np.diff(bound) - 1 for bound in bounds]
    cuts = -(-np.maximum(*lengths) // _LONGEST)
    pair = np.repeat(np.arange(len(cuts)), cuts)
    piece = np.arange(len(pair)) - (cuts.cumsum() - cuts)[pair]
    columns = []
    for bound, length in zip(bounds, lengths, strict=True):
        start, end = (length[pair] * edge // cuts[pair] for edge in (piece, piece + 1))
        columns += [bound[pair] + 1 + start, end - start]
    spans = np.column_stack(columns)
    spans = spans[(spans[:, 1] > 0) & (spans[:, 3] > 0)]
    return spans[np.lexsort((spans[:, 3], spans[:, 1] // 4))]


class _Side:
    """What the model holds about one side of a shard."""

    def __init__(self, sequences: Sequences, starts: Ints, lengths: Ints) -> None:
        self.positions: list[Ints] = []
        """For each batch, a matrix with a row per sequence, padded with the opening boundary."""
        for first in range(0, len(starts), _BATCH):
            start, length = starts[first : first + _BATCH, None], lengths[first : first + _BATCH, None]
            steps = np.arange(length.max())
            self.positions.append((start + steps) * (steps < length))
        self.vocabulary, first_seen, items = np.unique(
            sequences.items, return_index=True, return_inverse=True
        )
        self.items = [items[positions] for positions in self.positions]
        self.looks = sequences.looks
        self.earlier = np.zeros(len(self.vocabulary), np.float32)
        if sequences.earlier_counts is not None:
            self.earlier = sequences.earlier_counts[first_seen]
        counts = np.bincount(items) + self.earlier
        self.unaligned = (_UNALIGNED * counts / max(counts.sum(), 1000)).astype(np.float32)
        self.unaligned[0] = 1
        distance = np.abs(np.arange(-_LONGEST, _LONGEST + 1) - 1)
        self._jump_prior = 100 / (1.0 + distance) ** 2
        self._jump_counts = np.zeros(len(distance))
        self.refit_jumps()

    def refit_jumps(self) -> None:
        counts = self._jump_counts + self._jump_prior
        self._jumps = (counts / counts.sum()).astype(np.float32)
        self._jump_counts[:] = 0

    def diagonal_posteriors(self, batch: int, emission: Floats, closeness: Floats) -> Floats:
        """For each of this side's items (axis 1), which item of the other side (axis 2) it translates."""
        weights = emission * closeness
        unaligned = self.unaligned[self.items[batch]] * closeness.sum(2)
        posteriors: Floats = weights / (weights.sum(2) + unaligned + _FLOOR)[:, :, None]
        return posteriors

    def markov_posteriors(self, batch: int, emission: Floats) -> Floats:
        """The same by forward-backward, counting jumps on the way. An unaligned item keeps the state."""
        emission = np.ascontiguousarray(emission.transpose(1, 0, 2))
        unaligned = self.unaligned[self.items[batch]].T[:, :, None]
        steps, rows, states = emission.shape
        jump = np.arange(states) - np.arange(states)[:, None] + _LONGEST
        transition = self._jumps[jump]
        before, arriving, scales = np.empty_like(emission), np.empty_like(emission), np.empty_like(unaligned)
        state = np.zeros((rows, states), np.float32)
        state[:, 0] = 1
        for step in range(steps):
            before[step] = state
            arriving[step] = state @ transition if step else self._jumps[_LONGEST + 1 :][:states]
            state = arriving[step] * emission[step] + state * unaligned[step]
            scales[step] = state.sum(1, keepdims=True)
            state /= scales[step]
        rest = np.ones_like(state)
        onward = np.empty_like(emission)
        for step in reversed(range(steps)):
            rest /= scales[step]
            onward[step] = emission[step] * rest
            rest = onward[step] @ transition.T + rest * unaligned[step]
        taken = before[1:].reshape(-1, states).T @ onward[1:].reshape(-1, states) * transition
        self._jump_counts += sum_by(jump, taken, len(self._jumps))
        return (arriving * onward).transpose(1, 0, 2)


class _Shard:
    """Expectation maximisation over one table of link counts, which both directions share."""

    def __init__(
        self, source: Sequences, target: Sequences, spans: Ints, earlier: EarlierLinks | None
    ) -> None:
        self.source = _Side(source, spans[:, 0], spans[:, 1])
        self.target = _Side(target, spans[:, 2], spans[:, 3])
        width = len(self.target.vocabulary)
        batches = [
            np.unique(rows[:, :, None] * width + columns[:, None, :], return_inverse=True)
            for rows, columns in zip(self.source.items, self.target.items, strict=True)
        ]
        couples, places = np.unique(np.concatenate([keys for keys, _ in batches]), return_inverse=True)
        self.couples = np.split(places, np.cumsum([len(keys) for keys, _ in batches])[:-1])
        """For each batch, the couples of items that meet in it."""
        self.cells = [cells for _, cells in batches]
        self.rows, self.columns = np.divmod(couples, width)
        self.real = ((self.rows > 0) & (self.columns > 0)).astype(np.float32)
        self.earlier = np.zeros_like(self.real)
        if earlier:
            self.earlier = earlier(self.source.vocabulary[self.rows], self.target.vocabulary[self.columns])

    def links(self) -> Iterator[Links]:
        counts = self.real * np.float32(0.1)
        for done in range(_DIAGONAL_ROUNDS + _MARKOV_ROUNDS - 1):
            markov = done >= _DIAGONAL_ROUNDS
            expected = np.zeros_like(counts)
            for batch, (forward, backward) in enumerate(self._posteriors(counts, markov)):
                # Early posteriors are diffuse, and their plain product would be lost under the smoothing.
                agreed = forward * backward if markov else np.sqrt(forward * backward)
                expected[self.couples[batch]] += sum_by(self.cells[batch], agreed)
            counts = expected
            self.source.refit_jumps()
            self.target.refit_jumps()
        for batch, (forward, backward) in enumerate(self._posteriors(counts, markov=True)):
            mean = (forward + backward) / 2
            pair, row, column = np.nonzero(mean > _WEAKEST_LINK)
            sources, targets = self.source.positions[batch], self.target.positions[batch]
            yield Links(sources[pair, row], targets[pair, column], mean[pair, row, column])

    def _posteriors(self, counts: Floats, markov: bool) -> Iterator[tuple[Floats, Floats]]:
        """For each batch, both directions' link probabilities by (pair, source item, target item)."""
        tables = [
            self.real
            * (
                (counts + self.earlier)
                / (sum_by(given, counts, len(side.earlier)) + side.earlier + _SMOOTHING)[given]
                + _FLOOR
            )
            for side, given in ((self.source, self.rows), (self.target, self.columns))
        ]
        for batch, (couples, cells) in enumerate(zip(self.couples, self.cells, strict=True)):
            sources, targets = self.source.positions[batch], self.target.positions[batch]
            looks = self.source.looks[sources]
            alike = np.where(looks, looks, -1)[:, :, None] == self.target.looks[targets][:, None, :]
            bonus = alike * np.float32(_LOOK_ALIKE)
            to_target, to_source = (table[couples][cells] + bonus for table in tables)
            if markov:
                forward = self.target.markov_posteriors(batch, to_target.swapaxes(1, 2))
                backward = self.source.markov_posteriors(batch, to_source)
            else:
                closeness = _closeness(sources > 0, targets > 0)
                forward = self.target.diagonal_posteriors(
                    batch, to_target.swapaxes(1, 2), closeness.swapaxes(1, 2)
                )
                backward = self.source.diagonal_posteriors(batch, to_source, closeness)
            yield forward.swapaxes(1, 2), backward


def _closeness(rows: Flags, columns: Flags) -> Floats:
    """A prior for links near the diagonal (Dyer et al. 2013), zero for padding."""
    down, across = (
        ((real.cumsum(1) - 0.5) / real.sum(1, keepdims=True)).astype(np.float32) for real in (rows, columns)
    )
    distance = np.abs(down[:, :, None] - across[:, None, :])
    closeness: Floats = np.exp(-_DIAGONAL_TENSION * distance) * (rows[:, :, None] & columns[:, None, :])
    return closeness
