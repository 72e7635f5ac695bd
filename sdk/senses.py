"""What the lexicon and the glossary make of a word."""

from dataclasses import dataclass

from ..core.pairs import Pair
from .knowledge import Knowledge


@dataclass(frozen=True, slots=True)
class Sense:
    """One translation of a word or phrase, with the pairs that show it."""

    translation: str
    probability: float
    pairs: tuple[Pair, ...]


def senses_of(knowledge: Knowledge, text: str) -> list[Sense]:
    pairs = knowledge.pool.pairs
    return [
        Sense(
            entry.translation, entry.probability, tuple(pairs[id_] for id_ in entry.pair_ids if id_ in pairs)
        )
        for entry in knowledge.lookup(text)
    ]
