"""The tokens of one language: their numbers, their usual forms, and which resemble which."""

from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from rapidfuzz.distance import Indel

from .arrays import Flags, Ints
from .ngrams import code
from .tokens import (
    BOUNDARY,
    NUMBER,
    PLACEHOLDER,
    Token,
    ends_sentence,
    is_slot,
    is_word,
    read_token,
    romanize,
    skeleton,
    split,
    with_digits,
)

RESERVED = (BOUNDARY, NUMBER, PLACEHOLDER)
SLOT_IDS = (RESERVED.index(NUMBER), RESERVED.index(PLACEHOLDER))
UNKNOWN = -1

_STEM_LETTERS = 4
_NEIGHBOURS = 10


@dataclass(frozen=True, slots=True)
class Reading:
    """Texts as one run of tokens, with a boundary before and after each text."""

    distinct: list[Token]
    run: Ints
    """Indexes into `distinct`."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Reading":
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        run = array("q", [numbers[BOUNDARY]])
        for text in texts:
            run.extend(map(numbers.__getitem__, split(text)))
            run.append(0)
        return cls([read_token(piece) for piece in numbers], np.array(run))

    def spread(self, values: Sequence[int]) -> Ints:
        """A value for each distinct token, repeated along the run."""
        return np.array(values, np.int64)[self.run]

    def spaced(self) -> Flags:
        return self.spread([bool(token.space) for token in self.distinct]) > 0

    def segments(self) -> Ints:
        """The text that each position is in; a boundary belongs to the one it opens."""
        return np.cumsum(self.run == 0, dtype=np.int64) - 1

    def slots(self) -> dict[tuple[int, str, int], int]:
        """The position of each slot, by its segment, its look and how many like it came before."""
        positions = np.flatnonzero(self.spread([is_slot(token.key) for token in self.distinct]))
        seen: Counter[tuple[int, str]] = Counter()
        slots = {}
        for position, segment in zip(positions.tolist(), self.segments()[positions].tolist(), strict=True):
            slot = segment, _look(self.distinct[self.run[position]])
            slots[*slot, seen[slot]] = position
            seen[slot] += 1
        return slots

    def stems(self) -> Ints:
        """Numbers that the inflected forms of a word tend to share."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        return self.spread([numbers[token.key[:_STEM_LETTERS]] for token in self.distinct])

    def looks(self) -> Ints:
        """Numbers that equal slots, equal marks, and words that sound alike share across languages."""
        return self.spread([code(_look(token)) for token in self.distinct])


def _look(token: Token) -> str:
    if is_slot(token.key):
        return with_digits(token.text, "0").replace(",", "").replace(".", "")
    if not is_word(token.key):
        return romanize(token.key)
    sound = skeleton(token.key)
    return sound[:4] if len(sound) > 2 else token.key if len(token.key) > 3 else ""


@dataclass
class Vocabulary:
    keys: list[str]
    forms: list[str]
    """How each token is most often written inside a sentence."""
    by_spelling: Ints
    by_sound: Ints
    _ids: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        self._ids = dict(zip(self.keys, count()))

    @classmethod
    def learn(cls, readings: Sequence[Reading]) -> "Vocabulary":
        votes: defaultdict[str, Counter[str]] = defaultdict(
            Counter, {key: Counter([key]) for key in RESERVED}
        )
        for reading in readings:
            opens = reading.spread([not t.key or ends_sentence(t.key) for t in reading.distinct])
            inside = np.bincount(reading.run[1:][opens[:-1] == 0], minlength=len(reading.distinct))
            for token, times in zip(reading.distinct, inside.tolist(), strict=True):
                if token.key not in RESERVED:
                    votes[token.key][token.text if times else _uncapitalized(token.text)] += times
        keys = list(votes)
        words = [number for number, key in enumerate(keys) if is_word(key)]
        return cls(
            keys,
            [max(forms, key=forms.__getitem__) for forms in votes.values()],
            np.array(sorted(words, key=lambda word: romanize(keys[word])), np.int64),
            np.array(sorted(words, key=lambda word: _sound_order(keys[word])), np.int64),
        )

    def id(self, key: str) -> int:
        return self._ids.get(key, UNKNOWN)

    def word_id(self, word: str) -> int:
        """The token for one of `core.words.words`, which leaves a clitic's apostrophe out."""
        ids = self._ids
        return ids[word] if word in ids else ids.get(f"{word}'", ids.get(f"'{word}", UNKNOWN))

    def encode(self, reading: Reading) -> Ints:
        """The reading's token numbers. New tokens join the vocabulary."""
        for token in reading.distinct:
            if token.key not in self._ids:
                self._ids[token.key] = len(self.keys)
                self.keys.append(token.key)
                self.forms.append(token.text if token.space else _uncapitalized(token.text))
        return reading.spread([self._ids[token.key] for token in reading.distinct])

    def similar(self, key: str, least: float) -> list[tuple[str, float]]:
        """Words that begin or sound like this one, with their likeness, best first."""
        nearby = [
            self.keys[word]
            for word in {
                *self._around(key, self.by_spelling, romanize),
                *self._around(key, self.by_sound, _sound_order),
            }
        ]
        scored = [(other, alike) for other in nearby if (alike := likeness(key, other)) >= least]
        return sorted(scored, key=lambda match: (-match[1], match[0]))

    def _around(self, key: str, order: Ints, rank: Callable[[str], str]) -> list[int]:
        place = bisect_left(order.data, rank(key), key=lambda word: rank(self.keys[word]))
        return list(order.data[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS])


def likeness(first: str, second: str) -> float:
    """How alike two words are, from 0 to 1, whatever their scripts."""
    letters = Indel.normalized_similarity(romanize(first), romanize(second))
    sounds = Indel.normalized_similarity(skeleton(first), skeleton(second))
    return (2 * letters + sounds) / 3


def _sound_order(key: str) -> str:
    return f"{skeleton(key)} {romanize(key)}"


def _uncapitalized(text: str) -> str:
    """A capital that only ever opened a sentence says nothing about the word."""
    return text.lower() if text.istitle() else text
