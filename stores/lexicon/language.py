"""Everything the lexicon holds about one of its two languages."""

from dataclasses import dataclass

from .corpus import Text
from .vocabulary import Reading, Vocabulary


@dataclass
class Language:
    vocabulary: Vocabulary
    text: Text

    @classmethod
    def learn(cls, parallel: Reading, monolingual: Reading) -> "Language":
        return cls(Vocabulary.learn((parallel, monolingual)), Text())
