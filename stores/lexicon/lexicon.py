"""The lexicon: what trusted pairs teach about two languages, in both directions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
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
from .spelling import is_spellable, learn_spellings
from .vocabulary import SLOT_IDS, Reading, Vocabulary, likeness

FORMAT = 9
"""Changes whenever a saved lexicon would be laid out or learned differently."""

# Above one half, so that both directions must agree on a link.
_SURE_LINK = 0.55
_COGNATE_SHARE = 0.25
_COGNATE_LIKENESS = 0.6
_MOST_COGNATES = 10_000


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
        sides = [
            (reading, Reading.of(monolingual.get(side, ())))
            for reading, side in zip(readings, Side, strict=True)
        ]
        vocabularies, texts, provenance = (
            [Vocabulary.learn(side) for side in sides],
            (Text(), Text()),
            Provenance(),
        )
        aligned = align(_as_stems(readings[0]), _as_stems(readings[1]))
        links = LinkCounts.learn(*_append(pairs, readings, aligned, vocabularies, texts, provenance))
        for text in texts:
            text.index_all(np.array(provenance.human, bool))
        spellings = learn_spellings(_cognates(links, vocabularies, texts))
        source, target = map(Language.learn, vocabularies, texts, spellings, sides)
        return cls(source, target, provenance, links)

    def update(self, added: Sequence[Pair], removed: Collection[int]) -> None:
        """Take in a few changes without learning again. Removals come first, so an id may be in both."""
        for pair_id in removed:
            self.provenance.remove(pair_id)
        if added:
            readings, texts = _read(added), (self.source.text, self.target.text)
            vocabularies = self.source.vocabulary, self.target.vocabulary
            starts = [len(text.tokens) - 1 for text in texts]
            source, target = map(_as_known, readings, vocabularies, texts)
            aligned = align(source, target, self.links.between)
            self.links.add(*_append(added, readings, aligned, vocabularies, texts, self.provenance))
            for text, start in zip(texts, starts, strict=True):
                text.index_from(start)
        for direction in self._directions.values():
            direction.refresh()

    def direction(self, reverse: bool = False) -> Direction:
        """A view from source to target, or back. It follows later updates."""
        if reverse not in self._directions:
            source, target = (self.target, self.source) if reverse else (self.source, self.target)
            self._directions[reverse] = Direction(source, target, self.provenance, self.links, reverse)
        return self._directions[reverse]

    def save(self, path: Path) -> None:
        """Write a freshly learned lexicon; updates are not saved."""
        archive.save(self, path)

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        """Raises OSError for a file that cannot be read, and ValueError for a damaged one."""
        return archive.load(cls, path)


def _read(pairs: Sequence[Pair]) -> tuple[Reading, Reading]:
    return Reading.of(pair.source for pair in pairs), Reading.of(pair.target for pair in pairs)


def _as_stems(reading: Reading) -> Sequences:
    return Sequences(reading.stems(), reading.looks())


def _as_known(reading: Reading, vocabulary: Vocabulary, text: Text) -> Sequences:
    tokens = vocabulary.encode(reading)
    return Sequences(tokens, reading.looks(), text.counts_of(tokens.tolist()))


def _append(
    pairs: Sequence[Pair],
    readings: Sequence[Reading],
    links: Links,
    vocabularies: Sequence[Vocabulary],
    texts: Sequence[Text],
    provenance: Provenance,
) -> tuple[Ints, Ints, Floats]:
    """Store aligned pairs. Returns the linked source and target tokens, and each link's weight."""
    human = [pair.origin is Origin.HUMAN for pair in pairs]
    provenance.ids.extend(pair.id for pair in pairs)
    provenance.human.extend(human)
    pair_weights = np.where([*human, False], 1, TEACHER_WEIGHT).astype(np.float32)
    weights = [pair_weights[reading.segments()] for reading in readings]
    tokens = list(map(Vocabulary.encode, vocabularies, readings))
    sources, targets = tokens[0][links.sources], tokens[1][links.targets]
    # A slot is only ever a copy of the same slot on the other side, wherever that stands.
    sure = (links.probabilities > _SURE_LINK) & ~np.isin(sources, SLOT_IDS) & ~np.isin(targets, SLOT_IDS)
    slots = [reading.slots() for reading in readings]
    copies = [slot for slot in slots[0] if slot in slots[1]]
    ends = [
        np.concatenate((positions[sure], np.array([places[slot] for slot in copies], np.int64)))
        for positions, places in zip((links.sources, links.targets), slots, strict=True)
    ]
    offsets = [len(text.tokens) - 1 for text in texts]
    for side, other in ((0, 1), (1, 0)):
        linked_to = ends[other] + offsets[other]
        texts[side].extend(tokens[side], readings[side].spaced(), weights[side], ends[side], linked_to)
    return sources, targets, links.probabilities * weights[0][links.sources]


def _cognates(
    links: LinkCounts, vocabularies: Sequence[Vocabulary], texts: Sequence[Text]
) -> list[tuple[str, str]]:
    """Words that translate and resemble each other, the most surely linked first."""
    sources, targets = links.ends()
    rarer = np.minimum(np.array(texts[0].counts)[sources], np.array(texts[1].counts)[targets])
    shares = links.counts / (rarer + 0.5)
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > _COGNATE_SHARE)]
    couples = ((vocabularies[0].keys[sources[link]], vocabularies[1].keys[targets[link]]) for link in order)
    cognates = (
        couple
        for couple in couples
        if all(map(is_spellable, couple)) and likeness(*couple) > _COGNATE_LIKENESS
    )
    return list(islice(cognates, _MOST_COGNATES))
