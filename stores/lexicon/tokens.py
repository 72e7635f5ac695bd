"""Tokens: words, punctuation marks, and the slots that a translation must copy."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex
from anyascii import anyascii

from ...core.placeholders import PLACEHOLDER_PATTERN
from ...core.words import APOSTROPHES, SPACED_WORD, UNSPACED_WORD, fold, has_letter

BOUNDARY = ""
NUMBER = "0"
PLACEHOLDER = "{}"
STRAIGHT_QUOTES = frozenset("\"'")

# A code such as H5N1 is copied as a placeholder is, though a translator is free to change it.
_PLACEHOLDER = rf"{PLACEHOLDER_PATTERN}|[a-zA-Z]++[0-9][a-zA-Z0-9]*"
_NUMBER = r"\d+(?:[.,:]\d+)*"
_APOSTROPHE = f"[{APOSTROPHES}]"
_LAST_LETTER = r"\p{L}(?![\p{L}\p{M}])"
# An apostrophe inside a word stays with the clitic: a lone letter after a longer word ('s), else what
# comes before (l').
_WORD = (
    rf"(?<=[\p{{L}}\p{{M}}]{{2}}){_APOSTROPHE}{_LAST_LETTER}"
    rf"|{SPACED_WORD}(?:{_APOSTROPHE}(?=\p{{L}})(?!(?<=[\p{{L}}\p{{M}}]{{2}}.){_LAST_LETTER}))?"
)
# The four separators are white space to `str`, but not to `regex`.
_PIECE = regex.compile(rf"[\s\x1c-\x1f]*+(?:{_PLACEHOLDER}|{_NUMBER}|{_WORD}|{UNSPACED_WORD}|\X)", regex.V1)
_IS_PLACEHOLDER = regex.compile(_PLACEHOLDER, regex.V1).fullmatch
_IS_UNSPACED = regex.compile(UNSPACED_WORD, regex.V1).match
_IS_TERMINAL = regex.compile(r"\p{Sentence_Terminal}").fullmatch
_ALIKE_CONSONANTS = str.maketrans("cqgxzjwfbd", "kkksskvppt", "aeiouyh")
_NOT_LETTERS = regex.compile("[^a-z0-9]")
# `re` knows the digits that `unicodedata` knows; `regex` may know newer ones.
_DIGIT = re.compile(r"\d")
_REPEATS = regex.compile(r"(.)\1+")


class Token(NamedTuple):
    text: str
    key: str
    """The folded text; all numbers share one key, and so do all placeholders."""
    space: str
    """The white space before it."""


def split(text: str) -> list[str]:
    """The text cut into tokens, each with the white space before it."""
    return _PIECE.findall(text.rstrip())


@lru_cache(maxsize=1 << 15)
def read_token(piece: str) -> Token:
    text = piece.lstrip()
    if _IS_PLACEHOLDER(text):
        key = PLACEHOLDER
    elif text[:1].isdecimal():
        key = NUMBER
    else:
        key = fold(text)
        # Folding would turn some signs into nothing, a number or a word: a lone joiner, ⁰, ™.
        if not key or is_slot(key) or is_word(key) != is_word(text):
            key = text
    return Token(text, key, piece[: len(piece) - len(text)])


def tokenize(text: str) -> list[Token]:
    return [read_token(piece) for piece in split(text)]


def is_slot(key: str) -> bool:
    return key in (NUMBER, PLACEHOLDER)


@lru_cache(maxsize=1 << 15)
def is_word(key: str) -> bool:
    return has_letter(key)


@lru_cache(maxsize=1 << 15)
def ends_sentence(key: str) -> bool:
    return _IS_TERMINAL(key) is not None


def is_unspaced(key: str) -> bool:
    return _IS_UNSPACED(key) is not None


def with_digits(text: str, zero: str) -> str:
    """The text with its digits in the script whose zero is given."""
    return _DIGIT.sub(lambda digit: chr(ord(zero) + unicodedata.decimal(digit[0])), text)


@lru_cache(maxsize=1 << 16)
def romanize(key: str) -> str:
    plain = anyascii(key).lower()
    # Some scripts' letters come out with marks, such as d' for a retroflex.
    return _NOT_LETTERS.sub("", plain) or plain


@lru_cache(maxsize=1 << 16)
def skeleton(key: str) -> str:
    """A word's consonants, roughly as they sound, which names and cognates share across scripts."""
    return _REPEATS.sub(r"\1", romanize(key).translate(_ALIKE_CONSONANTS))
