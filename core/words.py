"""Splitting text into words, in any script."""

import unicodedata

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"[[{_UNSPACED}]&&\p{{L}}]\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)
_APOSTROPHES = str.maketrans("’‘ʼ´`", "'''''")


def fold(text: str) -> str:
    """One spelling for texts that differ only in case, Unicode form or apostrophes."""
    return unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()


def words(text: str) -> list[str]:
    """The folded words of a text, without punctuation."""
    return _WORD.findall(fold(text))
