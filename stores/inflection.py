"""Whether two words are forms of one, by their letters alone."""

import unicodedata
from enum import IntEnum

import regex
from anyascii import anyascii

from ..core.words import fold, words
from .lexicon.tokens import is_unspaced

_SHORTEST_ROOT = 3
_SURE_ROOT = 6
_SURE_ENDING = 2
_LONGEST_ENDING = 4
_VOWELS = frozenset("aeiouy")
_PLURALS = frozenset({"es", "is", "ies"})
_GAP = regex.compile(r"[\s\p{Pd}]")
_ACCENT = regex.compile(r"\p{Mn}")


class Likeness(IntEnum):
    NONE = 0
    POSSIBLE = 1
    INFLECTED = 2
    SAME = 3


def root_of(word: str) -> str:
    """Without a last vowel, which endings tend to replace."""
    return word[:-1] if len(word) > _SHORTEST_ROOT and anyascii(word[-1]) in _VOWELS else word


def roots_of(word: str) -> list[str]:
    """Every root that a word in a text may have."""
    return [word[:end] for end in range(len(word), max(len(word) - _LONGEST_ENDING - 2, 0), -1)]


def ending_likeness(base: str, word: str) -> Likeness:
    """For a folded word that begins with the root of `base`. The longer the root, the less is chance."""
    if word == base:
        return Likeness.SAME
    stem = base if word.startswith(base) else root_of(base)
    ending = word[len(stem) :]
    if len(stem) < _SHORTEST_ROOT or any(map(str.isdigit, word)):
        return Likeness.NONE
    is_plural = ending in _PLURALS or word == f"{base}s"
    if is_plural or (len(stem) >= _SURE_ROOT and len(ending) <= _SURE_ENDING):
        return Likeness.INFLECTED
    is_possible = 0 < len(ending) <= min(len(stem) - _SHORTEST_ROOT, _LONGEST_ENDING)
    return Likeness.POSSIBLE if is_possible else Likeness.NONE


def has_form_of(text: str, phrase: str) -> bool:
    """Gives the benefit of the doubt: any order, ending or accent, and prefixes and compounds too."""
    wanted, found = words(phrase), [_unaccented(word) for word in words(text)]
    if not wanted or any(map(is_unspaced, wanted)):
        return squeezed(phrase) in squeezed(text)
    # Short words of a phrase are its articles and prepositions, which merge with others or go.
    telling = [word for word in wanted if len(word) > _SHORTEST_ROOT] or wanted
    return all(any(_may_be_form(base, word) for word in found) for base in map(_unaccented, telling))


def squeezed(text: str) -> str:
    """Folded, and without spaces or hyphens."""
    return _GAP.sub("", fold(text))


def _may_be_form(base: str, word: str) -> bool:
    stem = base[: max(len(base) - min(len(base) // 3, _LONGEST_ENDING - 1), _SHORTEST_ROOT)]
    if len(stem) > _SHORTEST_ROOT or not stem.islower():
        return stem in word
    return word.startswith(stem) and len(word) - len(stem) <= _LONGEST_ENDING


def _unaccented(word: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", word))
