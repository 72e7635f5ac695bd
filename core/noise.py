"""Kinds of noise in source text, and ways to choose demonstrations for it (Pan et al. 2024)."""

import re
from enum import StrEnum

from .errors import InputError

NOISE_RATIO = 0.3
"""The paper's share of attacked words."""
NO_NOISE = "none"


class Sampling(StrEnum):
    """Which demonstrations a noisy input gets."""

    CLEAN = "clean"
    """The pool's, as they are."""
    MIXED = "mixed"
    """Clean ones and ones with each kind of synthetic noise."""
    SPECIFIC = "specific"
    """Ones with the input's own kind of noise."""


class SyntheticNoise(StrEnum):
    CHARACTER = "character"
    WORD = "word"
    MIXED = "mixed"

    @classmethod
    def named(cls, name: str) -> "SyntheticNoise":
        try:
            return cls(name.strip().lower())
        except ValueError:
            raise InputError(f"Unknown kind of noise {name!r}; choose from {', '.join(cls)}.") from None


class NaturalNoise(StrEnum):
    """The ten kinds of MTNT (Michel and Neubig 2018), as the paper has them."""

    SPELLING = "spelling"
    GRAMMAR = "grammar"
    SPOKEN = "spoken"
    SLANG = "slang"
    PROPER_NOUNS = "proper-nouns"
    DIALECT = "dialect"
    CODE_SWITCHING = "code-switching"
    JARGON = "jargon"
    EMOJIS = "emojis"
    SLURS = "slurs"

    @classmethod
    def listed_in(cls, text: str) -> tuple[list["NaturalNoise"], list[str]]:
        """The kinds that a list names, in any case and with any separators, and the words that name none."""
        kinds, rest = [], text.lower()
        for kind in cls:
            name = kind.removesuffix("s").replace("-", "[ _-]?")
            rest, count = re.subn(rf"\b{name}s?\b", " ", rest)
            kinds += [kind] * bool(count)
        return kinds, [word for word in re.findall(r"\w+", rest) if word != NO_NOISE]
