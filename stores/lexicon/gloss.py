"""A word-by-word gloss: far rougher than a draft, and far quicker to make."""

from collections.abc import Sequence
from functools import lru_cache

from .arrays import Ints
from .language import Language
from .tokens import Token, is_word

_NEAR_LIKENESS = 0.75
_WORDS_KEPT = 1 << 15


class Gloss:
    def __init__(self, source: Language, target: Language, usual: Ints) -> None:
        """`usual` has each source token's usual translation, or the boundary."""
        self._source, self._target, self._usual = source, target, usual
        self._word = lru_cache(_WORDS_KEPT)(self._glossed)

    def __call__(self, tokens: Sequence[Token]) -> str:
        return " ".join(self._word(token.key) if is_word(token.key) else token.text for token in tokens)

    def _glossed(self, key: str) -> str:
        """An unknown word is copied. Across scripts it is taken for a similar one, or respelled."""
        if known := self._translation(key):
            return known
        if self._target.typography.writes(key):
            return key
        similar = self._source.vocabulary.similar(key, _NEAR_LIKENESS)
        near = self._translation(similar[0][0]) if similar else ""
        return near or next(iter(self._source.spelling.respell(key)), "")

    def _translation(self, key: str) -> str:
        token = self._source.vocabulary.id(key)
        return self._target.vocabulary.keys[self._usual[token]] if 0 <= token < len(self._usual) else ""
