"""Splitting text into words, in any script."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import regex

APOSTROPHES = "'’‘ʼ´`"
_INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"
_UNSPACED_SCRIPTS = (
    "Han Hiragana Katakana Yi Thai Lao Khmer Myanmar Tai_Le New_Tai_Lue Tai_Tham Javanese Balinese"
)
_UNSPACED = "[[" + "".join(rf"\p{{{name}}}" for name in _UNSPACED_SCRIPTS.split()) + r"ーｰ]&&[\p{L}\p{Nl}]]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--[{APOSTROPHES}]]"

UNSPACED_WORD = rf"{_UNSPACED}\p{{M}}*"
"""Scripts without spaces have no words to find without a dictionary, so each letter stands for one."""
SPACED_WORD = rf"{_SPACED}[{_SPACED}\p{{M}}{_INVISIBLE}]*"

_WORD = regex.compile(f"{SPACED_WORD}|{UNSPACED_WORD}", regex.V1)
_LETTER = regex.compile(r"\p{L}")
# Several times as fast as `str.translate` on text that is not ASCII.
_RESPELLED = re.compile(f"[{APOSTROPHES[1:]}{_INVISIBLE}]")


def fold(text: str) -> str:
    """One spelling for texts that differ only in case, Unicode form, apostrophes or invisible joiners."""
    return unicodedata.normalize("NFKC", _RESPELLED.sub(_one_spelling, text)).casefold()


def _one_spelling(found: re.Match[str]) -> str:
    return "'" if found[0] in APOSTROPHES else ""


def words(text: str) -> list[str]:
    """The folded words of a text, without punctuation."""
    return _WORD.findall(fold(text))


def runs(text_words: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    """Every `size` words in a row."""
    return zip(*(text_words[start:] for start in range(size)), strict=False)


def has_letter(text: str) -> bool:
    return _LETTER.search(text) is not None


def script_of(letter: str) -> str:
    # Han, kana and Hangul mix within one language, in shares that vary from text to text.
    if unicodedata.east_asian_width(letter) == "W":
        return "WIDE"
    return unicodedata.name(letter, "").partition(" ")[0]
