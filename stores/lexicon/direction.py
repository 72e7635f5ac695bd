"""The lexicon seen from one language into the other."""

from collections.abc import Sequence

import numpy as np

from .alignment import EarlierLinks
from .arrays import Floats
from .corpus import Provenance
from .language import Language
from .phrases import Phrases
from .tokens import with_digits


class Direction:
    def __init__(self, source: Language, target: Language, provenance: Provenance, links: EarlierLinks) -> None:
        self.source, self.target = source, target
        self.phrases = Phrases(source.text, target.text, provenance)
        self._links = links

    def source_count(self, word: str) -> float:
        """How often the pairs' source side has one of `core.words.words`; a teacher's pair counts less."""
        return self.source.text.count(self.source.vocabulary.word_id(word))

    def target_count(self, word: str) -> float:
        return self.target.text.count(self.target.vocabulary.word_id(word))

    def word_probabilities(self, source_words: Sequence[str], target_words: Sequence[str]) -> tuple[Floats, Floats]:
        """P(target word | source word) and P(source word | target word), each with a row per source word.

        Words are as from `core.words.words`. Unknown words have zeros; equal numbers have ones.
        """
        forward, backward = self.token_probabilities(
            [self.source.vocabulary.word_id(word) for word in source_words],
            [self.target.vocabulary.word_id(word) for word in target_words],
        )
        for row, word in enumerate(source_words):
            if word.isdecimal():
                number = with_digits(word, "0")
                forward[row] = backward[row] = [o.isdecimal() and with_digits(o, "0") == number for o in target_words]
        return forward, backward

    def token_probabilities(self, sources: Sequence[int], targets: Sequence[int]) -> tuple[Floats, Floats]:
        links = self._links(np.array(sources, np.int64)[:, None], np.array(targets, np.int64)[None, :])
        source_counts = np.array([self.source.text.count(token) for token in sources], np.float32)
        target_counts = np.array([self.target.text.count(token) for token in targets], np.float32)
        floor = np.maximum(links, 1e-6)
        return links / np.maximum(source_counts[:, None], floor), links / np.maximum(target_counts, floor)
