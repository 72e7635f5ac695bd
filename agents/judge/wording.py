"""A text as the judge reads it: its words, and which of them are names."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from anyascii import anyascii

from ...core.words import words
from ...stores.lexicon.arrays import Flags, Floats
from ...stores.lexicon.tokens import PLACEHOLDER, Token, ends_sentence, tokenize

# Fewer words in capitals may be an acronym or a brand; this many are a sentence.
_SHOUTED_WORDS = 5


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    """Without URLs, tags and placeholders, which belong to no language."""
    tokens: list[Token]
    words: list[str]
    sizes: Floats
    """The letters in each word."""
    names: Flags
    """Numbers, and words with a capital that no sentence opening explains."""
    plain: list[str]
    """The words with neither a capital nor a digit: those that a translation must change."""
    length: int
    """In Latin letters, so that lengths in different scripts are comparable."""

    @classmethod
    def of(cls, text: str) -> "Wording":
        tokens = [token for token in tokenize(text) if token.key != PLACEHOLDER]
        text = "".join(token.space + token.text for token in tokens).strip()
        shouted = text.isupper() and len(text.split()) >= _SHOUTED_WORDS
        found: list[str] = []
        names, plain, opens = [], [], True
        for token in tokens:
            token_words, number, capital = _reading(token.text)
            capital &= not shouted
            for word in token_words:
                found.append(word)
                names.append(number or (capital and not opens))
                if not number and not capital:
                    plain.append(word)
                opens = False
            opens |= ends_sentence(token.key)
        sizes = np.array([len(word) for word in found], np.float32)
        return cls(text, tokens, found, sizes, np.array(names, bool), plain, len(anyascii(text)))


@lru_cache(maxsize=1 << 15)
def _reading(token: str) -> tuple[tuple[str, ...], bool, bool]:
    """Its words, whether it is a number, and whether it has a capital."""
    return tuple(words(token)), token[:1].isdigit(), token != token.lower()
