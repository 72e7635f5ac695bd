"""The lexicon: what trusted pairs teach about two languages, in both directions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

import numpy as np

from ...core.pairs import Origin, Pair, Side
from . import archive
from .alignment import Links, Sequences, align
from .arrays import Floats, Ints
from .corpus import Provenance, Text
from .direction import Direction
from .language import Language
from .link_counts import LinkCounts
from .phrases import TEACHER_WEIGHT
from .vocabulary import SLOT_IDS, Reading

FORMAT = 1
"""Changes whenever a saved lexicon would be laid out or learned differently."""

_SURE_LINK = 0.4


@dataclass
class Lexicon:
    source: Language
    target: Language
    provenance: Provenance
    links: LinkCounts
    _directions: dict[bool, Direction] = field(init=False, default_factory=dict)

    @classmethod
    def learn(
        cls, pairs: Sequence[Pair], monolingual: Mapping[Side, Sequence[str]] = MappingProxyType({})
    ) -> "Lexicon":
        """Learn from human and teacher pairs, oldest first, and from text in either language."""
        readings = _read(pairs)
        source, target = (
            Language.learn(reading, Reading.of(monolingual.get(side, ())))
            for reading, side in zip(readings, Side, strict=True)
        )
        lexicon = cls(source, target, Provenance(), LinkCounts())
        lexicon.links = LinkCounts.learn(*lexicon._append(pairs, readings, align(*(Sequences(r.stems(), r.looks()) for r in readings))))
        human = np.array([*lexicon.provenance.human, True], bool)
        for language, reading in zip((source, target), readings, strict=True):
            language.text.index_all(human[_segments(reading)])
        return lexicon

    def update(self, added: Sequence[Pair], removed: Collection[int]) -> None:
        """Take in a few changes without learning again. Removals come first, so an id may be in both."""
        for pair_id in removed:
            self.provenance.remove(pair_id)
        if added:
            languages, readings = (self.source, self.target), _read(added)
            starts = [len(language.text.tokens) - 1 for language in languages]
            source, target = (_as_known(*side) for side in zip(languages, readings, strict=True))
            self.links.add(*self._append(added, readings, align(source, target, self.links.between)))
            for language, start in zip(languages, starts, strict=True):
                language.text.index_from(start)
        for direction in self._directions.values():
            direction.phrases.forget()

    def direction(self, reverse: bool = False) -> Direction:
        """A view from source to target, or back. It follows later updates."""
        if reverse not in self._directions:
            source, target = (self.target, self.source) if reverse else (self.source, self.target)
            between = self.links.between
            links = (lambda sources, targets: between(targets, sources)) if reverse else between
            self._directions[reverse] = Direction(source, target, self.provenance, links)
        return self._directions[reverse]

    def save(self, path: Path) -> None:
        """Write a freshly learned lexicon; updates are not saved."""
        archive.save(self, path)

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        """Raises OSError for a file that cannot be read, and ValueError for a damaged one."""
        return archive.load(cls, path)

    def _append(self, pairs: Sequence[Pair], readings: Sequence[Reading], links: Links) -> tuple[Ints, Ints, Floats]:
        """Store aligned pairs. Returns the linked source and target tokens, and each link's weight."""
        human = [pair.origin is Origin.HUMAN for pair in pairs]
        self.provenance.ids.extend(pair.id for pair in pairs)
        self.provenance.human.extend(human)
        pair_weights = np.where([*human, True], 1, TEACHER_WEIGHT).astype(np.float32)
        weights = [pair_weights[_segments(reading)] for reading in readings]
        tokens = [self.source.vocabulary.encode(readings[0]), self.target.vocabulary.encode(readings[1])]
        sources, targets = tokens[0][links.sources], tokens[1][links.targets]
        # A slot is only ever a copy of the same slot on the other side.
        copies = (sources == targets) & (readings[0].looks()[links.sources] == readings[1].looks()[links.targets])
        sure = (links.probabilities > _SURE_LINK) & (copies | ~(np.isin(sources, SLOT_IDS) | np.isin(targets, SLOT_IDS)))
        ends = links.sources[sure], links.targets[sure]
        texts: tuple[Text, Text] = self.source.text, self.target.text
        offsets = [len(text.tokens) - 1 for text in texts]
        for side, other in ((0, 1), (1, 0)):
            texts[side].extend(tokens[side], readings[side].spaced(), weights[side], ends[side], ends[other] + offsets[other])
        return sources, targets, links.probabilities * weights[0][links.sources]


def _read(pairs: Sequence[Pair]) -> tuple[Reading, Reading]:
    return Reading.of(pair.source for pair in pairs), Reading.of(pair.target for pair in pairs)


def _segments(reading: Reading) -> Ints:
    """The segment of each position; a boundary belongs to the segment that it opens."""
    return np.cumsum(reading.run == 0) - 1


def _as_known(language: Language, reading: Reading) -> Sequences:
    tokens = language.vocabulary.encode(reading)
    counts = np.array([language.text.count(token) for token in tokens.tolist()], np.float32)
    return Sequences(tokens, reading.looks(), counts)
