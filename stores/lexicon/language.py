"""Everything the lexicon holds about one of its two languages."""

from dataclasses import dataclass

import numpy as np

from .corpus import Text
from .language_model import LanguageModel, Traits
from .spelling import Spelling
from .typography import Typography
from .vocabulary import Reading, Vocabulary
from .word_order import WordOrder


@dataclass
class Language:
    vocabulary: Vocabulary
    text: Text
    model: LanguageModel
    typography: Typography
    word_order: WordOrder
    """How its words move when it is the source."""
    spelling: Spelling
    """How its words are respelled when it is the source."""

    @classmethod
    def learn(
        cls, vocabulary: Vocabulary, text: Text, spelling: Spelling, readings: tuple[Reading, Reading]
    ) -> "Language":
        """`readings` are of its side of the pairs, and of its monolingual text."""
        traits = Traits.of(vocabulary.keys)
        run = np.concatenate((vocabulary.encode(readings[0]), vocabulary.encode(readings[1])[1:]))
        model = LanguageModel.learn(traits.at(run[:-1]), traits.at(run[1:]))
        return cls(
            vocabulary, text, model, Typography.learn(readings), WordOrder.learn(text, traits), spelling
        )

    def word_count(self, word: str) -> float:
        """How often the pairs have one of `core.words.words`; a teacher's pair counts less."""
        return self.text.count(self.vocabulary.word_id(word))
