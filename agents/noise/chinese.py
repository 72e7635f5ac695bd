"""Chinese characters: which sound alike, and which are traditional."""

from functools import cache

import regex

# The first level of each national standard holds its everyday characters.
_EVERYDAY = {"gb2312": (b"\xb0\xa1", b"\xd7\xf9"), "big5": (b"\xa4\x40", b"\xc6\x7e")}
_UNIFIED_IDEOGRAPHS = range(0x4E00, 0xA000)
_HAN = regex.compile(r"\p{Han}")
_JAPANESE_OR_KOREAN = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]")


def is_chinese(text: str) -> bool:
    return bool(_HAN.search(text)) and not _JAPANESE_OR_KOREAN.search(text)


def has_traditional_characters(text: str) -> bool:
    return any(
        each.encode("big5", "ignore") and not each.encode("gb2312", "ignore") for each in _HAN.findall(text)
    )


def homophones(character: str, traditional: bool) -> list[str]:
    """The other everyday characters with its pinyin, in any tone: what a typist might pick by mistake."""
    alike = _by_reading("big5" if traditional else "gb2312").get(_reading(character), ())
    return [each for each in alike if each != character]


@cache
def _by_reading(standard: str) -> dict[str, list[str]]:
    first, last = _EVERYDAY[standard]
    found: dict[str, list[str]] = {}
    for character in map(chr, _UNIFIED_IDEOGRAPHS):
        if first <= character.encode(standard, "ignore") <= last:
            found.setdefault(_reading(character), []).append(character)
    return found


def _reading(character: str) -> str:
    from pypinyin import lazy_pinyin

    return "".join(lazy_pinyin(character))
