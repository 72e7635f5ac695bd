"""The kinds of natural noise that need no knowledge of a language to see."""

from itertools import groupby

import regex

from ...core.noise import NaturalNoise
from ...core.placeholders import split_at_placeholders
from ...core.words import fold, script_of
from .chinese import has_traditional_characters, is_chinese

_EMOJI = regex.compile(
    r"[[\p{Extended_Pictographic}\p{Regional_Indicator}♪♡]--[©®™↔-↙]]"
    r"|(?<![\d:])[:;：][ '\-]?(?:[()（）]+(?=\s|$)|(?<! )[DPVv]\b)"
    r"|(?<![a-zA-Z\d])(?:[xX]D+|T_T)(?![a-zA-Z\d])|\^[_.q]*\^|[(（]\p{S}.{1,3}\p{S}[)）]",
    regex.V1,
)
# Small letters only: III and AAA are no drawl.
_SPOKEN = regex.compile(r"(?!www)([\p{Ll}\p{Lo}])\1\1|(\p{L}{2})\2\2|[!?！？]{2}|\.{4}|(?<!\.)\.\.(?![./])")
_LETTER = regex.compile(r"\p{L}")


def kinds_by_rule(text: str) -> set[NaturalNoise]:
    """As in the paper, traditional characters count as a dialect of Chinese."""
    prose = " ".join(split_at_placeholders(text)[::2])
    found = {
        NaturalNoise.EMOJIS: _EMOJI.search(prose),
        NaturalNoise.SPOKEN: _SPOKEN.search(prose),
        NaturalNoise.CODE_SWITCHING: not prose.isascii() and _mixes_scripts(_EMOJI.sub(" ", prose)),
        NaturalNoise.DIALECT: is_chinese(prose) and has_traditional_characters(prose),
    }
    return {kind for kind, is_there in found.items() if is_there}


def _mixes_scripts(text: str) -> bool:
    """A lone letter, such as π or µ, is a symbol."""
    runs = groupby(_LETTER.findall(fold(text)), script_of)
    return len({script for script, letters in runs if len(list(letters)) > 1}) > 1
