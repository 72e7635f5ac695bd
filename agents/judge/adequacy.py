"""How well each word of a source is translated in an output, and each word of the output explained."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ...stores.lexicon import Direction
from ...stores.lexicon.arrays import Floats
from ...stores.lexicon.tokens import romanize, skeleton

# A long segment is compared piece by piece along the diagonal, so that time stays linear.
_PIECE = 80
_SHORTEST_COGNATE = 3
_CHANCE_LIKENESS = 0.5
_SURE_LIKENESS = 0.8
# A copy of a word that the pool has this often counts only if the pool's translators copy it too.
_OFTEN = 3


def word_support(lexicon: Direction, source: Sequence[str], output: Sequence[str]) -> tuple[Floats, Floats]:
    """From 0 to 1, the strength of the best link that each source word and each output word has."""
    covered, explained = np.zeros(len(source), np.float32), np.zeros(len(output), np.float32)
    for start in range(0, len(source) if output else 0, _PIECE):
        first, last = (edge * len(output) // len(source) for edge in (start, start + _PIECE))
        rows, columns = slice(start, start + _PIECE), slice(max(first - _PIECE, 0), last + _PIECE)
        links = _links(lexicon, source[rows], output[columns])
        covered[rows] = links.max(axis=1)
        explained[columns] = np.maximum(explained[columns], links.max(axis=0))
    return covered, explained


def _links(lexicon: Direction, source: Sequence[str], output: Sequence[str]) -> Floats:
    forward, backward = lexicon.word_probabilities(source, output)
    # The root flattens the probabilities: a word's second translation is nearly as right as its first.
    learned = (forward * backward) ** 0.25
    often = np.array([lexicon.source_count(word) >= _OFTEN for word in source])
    copied = np.array(source, object)[:, None] == np.array(output, object)
    links: Floats = np.maximum(learned, _resemblance(source, output) * ~(copied & often[:, None]))
    return links


def _resemblance(source: Sequence[str], output: Sequence[str]) -> Floats:
    """Names and cognates that the lexicon has not seen still look or sound alike, in any two scripts."""
    letters, sounds = (
        cdist([*map(spell, source)], [*map(spell, output)], scorer=Indel.normalized_similarity)
        for spell in (romanize, skeleton)
    )
    likeness = ((2 * letters + sounds) / 3 - _CHANCE_LIKENESS) / (_SURE_LIKENESS - _CHANCE_LIKENESS)
    shorter = np.minimum.outer([*map(len, source)], [*map(len, output)])
    resemblance: Floats = likeness.clip(0, 1) * (shorter >= _SHORTEST_COGNATE)
    return resemblance
