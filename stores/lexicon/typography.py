"""A language's habits with spaces, capitals and digits."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from .tokens import NUMBER, is_unspaced, is_word
from .vocabulary import Reading

_SCRIPT_SHARE = 0.2
_JOINS = regex.compile(r"^\S*[\p{Ps}\p{Pi}] |^a' | 'a$| [\p{Pe}\p{Pf}\p{Term}]$|^字 字$").search


@dataclass
class Typography:
    gaps: dict[str, list[int]]
    """For two kinds of token, how often they were joined and how often a space parted them."""
    zero: str
    """The zero of the digits that the language mostly uses; empty if it showed none."""
    capitalizes: bool
    scripts: list[str]

    @classmethod
    def learn(cls, readings: Sequence[Reading]) -> "Typography":
        gaps: dict[str, list[int]] = {}
        zeros: Counter[str] = Counter()
        scripts: Counter[str] = Counter()
        capitals = 0
        for reading in readings:
            kinds, kind_of = np.unique([_kind(token.key) for token in reading.distinct], return_inverse=True)
            run = kind_of[reading.run]
            events = (run[:-1] * len(kinds) + run[1:]) * 2 + reading.spaced()[1:]
            for event, times in zip(*np.unique(events, return_counts=True), strict=True):
                before, after = divmod(event // 2, len(kinds))
                gaps.setdefault(f"{kinds[before]} {kinds[after]}", [0, 0])[event % 2] += int(times)
            for token, times in zip(reading.distinct, np.bincount(reading.run).tolist(), strict=True):
                if token.key == NUMBER:
                    zeros[chr(ord(token.text[0]) - unicodedata.decimal(token.text[0]))] += times
                elif is_word(token.key):
                    scripts[_script(token.key)] += times
            cases = reading.spread(
                [token.text[:1].isupper() - token.text[:1].islower() for token in reading.distinct]
            )
            capitals += int(cases[1:][reading.run[:-1] == 0].sum())
        usual = [script for script, times in scripts.items() if times >= _SCRIPT_SHARE * scripts.total()]
        return cls(gaps, max(zeros, key=zeros.__getitem__, default=""), capitals >= 0, usual)

    def space_probability(self, before: str, after: str) -> float:
        """With little evidence this stays near one half, on the side of common practice."""
        kinds = f"{_kind(before)} {_kind(after)}"
        joined, parted = self.gaps.get(kinds, (0, 0))
        return (parted + (0.4 if _JOINS(kinds) else 0.6)) / (joined + parted + 1)

    def writes(self, word: str) -> bool:
        """Whether the word is in a script that the language is written in."""
        return not self.scripts or _script(word) in self.scripts


@lru_cache(maxsize=1 << 16)
def _kind(key: str) -> str:
    if not is_word(key):
        return key
    return "字" if is_unspaced(key) else "'a" if key[0] == "'" else "a'" if key[-1] == "'" else "a"


def _script(word: str) -> str:
    return unicodedata.name(word.lstrip("'")[0], "").partition(" ")[0]
