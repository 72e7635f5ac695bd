"""Seeded synthetic noise: insert, delete, replace and swap, on characters or words (Pan et al., 4.1.1)."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np
import regex
from numpy.typing import NDArray

from ...core.noise import SyntheticNoise
from ...core.placeholders import placeholders_in, split_at_placeholders
from ...core.segments import fingerprint
from ...core.words import APOSTROPHES, UNSPACED_WORD, script_of
from .chinese import has_traditional_characters, homophones, is_chinese

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

# Without a dictionary, two letters of a script that has no spaces stand for a word.
_WORD = regex.compile(
    rf"((?:(?={UNSPACED_WORD})\X){{1,2}}"
    rf"|(?:(?!{UNSPACED_WORD})(?=[\p{{L}}\p{{N}}]|(?<=[\p{{L}}\p{{M}}])[{APOSTROPHES}]\p{{L}})\X)+)",
    regex.V1,
)
_GRAPHEME = regex.compile(r"\X")
_HAS_DIGIT = regex.compile(r"\p{N}").search
_OPERATIONS = ("insert", "delete", "replace", "swap")
_NEIGHBOURS_KNOWN = 2000
_BLOCK = 1024
_DRAWS = 5


class Noiser:
    """Words are replaced by their nearest in meaning among the commonest of `corpus`."""

    def __init__(self, corpus: Sequence[str], embed: Embed) -> None:
        self._corpus = corpus
        self._embed = embed

    def noised(self, texts: Sequence[str], kind: SyntheticNoise, ratio: float, seed: int) -> list[str]:
        """Each text with `ratio` of its words attacked, once each. Numbers and placeholders are spared."""
        noised = []
        for start in range(0, len(texts), _BLOCK):
            attacks = [_Attack(text, kind, ratio, seed) for text in texts[start : start + _BLOCK]]
            neighbours = self._neighbours({word for attack in attacks for word in attack.whole_words})
            noised += [attack.carried_out(neighbours) for attack in attacks]
        return noised

    def _neighbours(self, words: Collection[str]) -> dict[str, str]:
        if not words:
            return {}
        known, vectors = self._vocabulary
        if len(known) < 2:
            return {}
        asked = sorted(words)
        nearest_two = np.argsort(-self._embed(asked) @ vectors.T, kind="stable")[:, :2]
        return {
            word: next(known[i] for i in nearest if known[i] != word)
            for word, nearest in zip(asked, nearest_two, strict=True)
        }

    @cached_property
    def _vocabulary(self) -> tuple[list[str], NDArray[np.float32]]:
        counts = Counter(word.lower() for text in self._corpus for word in _cut(text)[1::2])
        known = [word for word, _ in counts.most_common(_NEIGHBOURS_KNOWN)]
        return known, self._embed(known)


def _cut(text: str) -> list[str]:
    """What must stay and the words that may change, by turns."""
    pieces = [""]
    for place, part in enumerate(split_at_placeholders(text)):
        for position, piece in enumerate([part] if place % 2 else _WORD.split(part)):
            if position % 2 and not _HAS_DIGIT(piece):
                pieces += [piece, ""]
            else:
                pieces[-1] += piece
    return pieces


class _Attack:
    """The noise of one text. It is planned first, so that a whole batch's words are embedded together."""

    def __init__(self, text: str, kind: SyntheticNoise, ratio: float, seed: int) -> None:
        self._text = text
        self._dice = dice = random.Random(fingerprint(seed, kind.value, text))
        self._pieces = _cut(text)
        places = range(1, len(self._pieces), 2)
        count = min(len(places), max(1, round(ratio * len(places)))) if ratio else 0
        levels = [SyntheticNoise.CHARACTER, SyntheticNoise.WORD] if kind is SyntheticNoise.MIXED else [kind]
        self._levels = {place: dice.choice(levels) for place in sorted(dice.sample(places, count))}

    @property
    def whole_words(self) -> list[str]:
        return [
            self._pieces[at].lower() for at, level in self._levels.items() if level is SyntheticNoise.WORD
        ]

    def carried_out(self, neighbours: dict[str, str]) -> str:
        """Now and then slips cancel out, leave no word, or spell a placeholder; then they are drawn again."""
        for _ in range(_DRAWS if self._levels else 0):
            pieces = self._drawn(neighbours)
            noised = "".join(pieces).strip()
            is_sound = any(pieces[1::2]) and placeholders_in(noised) == placeholders_in(self._text)
            if is_sound and noised != self._text:
                return noised
        return self._text

    def _drawn(self, neighbours: dict[str, str]) -> list[str]:
        pieces = list(self._pieces)
        for place, level in self._levels.items():
            # An operation may have nothing to work on, such as a swap in a word of one letter.
            for operation in self._dice.sample(_OPERATIONS, len(_OPERATIONS)):
                around = pieces[place - 1 : place + 3]
                changed = (
                    [around[0], self._misspelled(around[1], operation), *around[2:]]
                    if level is SyntheticNoise.CHARACTER
                    else _reworded(around, operation, neighbours.get(self._pieces[place].lower()))
                )
                if changed != around:
                    pieces[place - 1 : place + 3] = changed
                    break
        return pieces

    def _misspelled(self, word: str, operation: str) -> str:
        letters = _GRAPHEME.findall(word)
        at = self._dice.randrange(len(letters))
        if operation == "insert":
            letters.insert(at + 1, self._stray(letters[at]))
        elif operation == "replace":
            letters[at] = self._stray(letters[at])
        elif len(letters) > 1 and operation == "delete":
            del letters[at]
        elif len(letters) > 1:
            letters.insert(at - 1 if at else 1, letters.pop(at))
        return "".join(letters)

    def _stray(self, letter: str) -> str:
        """A homophone, or else another of the text's letters: those fit its language, whatever that is."""
        alike = homophones(letter, self._is_traditional) if is_chinese(letter) and self._is_chinese else []
        return self._dice.choice(alike or self._letters.get(script_of(letter[0])) or [letter])

    @cached_property
    def _is_chinese(self) -> bool:
        return is_chinese(self._text)

    @cached_property
    def _is_traditional(self) -> bool:
        return has_traditional_characters(self._text)

    @cached_property
    def _letters(self) -> dict[str, list[str]]:
        by_script: dict[str, list[str]] = {}
        for word in self._pieces[1::2]:
            for letter in _GRAPHEME.findall(word.lower()):
                by_script.setdefault(script_of(letter[0]), []).append(letter)
        return by_script


def _reworded(around: Sequence[str], operation: str, neighbour: str | None) -> list[str]:
    """`around` is a word between its two gaps, and the next word if there is one."""
    before, word, after, *following = around
    if operation == "swap" and following:
        return [before, following[0], after, word]
    if operation == "delete" and (following or before.endswith(" ")):
        if after.startswith(" "):
            return [before, "", after[1:], *following]
        return [before.removesuffix(" "), "", after, *following]
    if operation == "replace" and neighbour:
        return [before, neighbour.capitalize() if word.istitle() else neighbour, after, *following]
    if operation == "insert" and neighbour:
        space = "" if regex.match(UNSPACED_WORD, word, regex.V1) else " "
        return [before, word + space + neighbour, after, *following]
    return list(around)
