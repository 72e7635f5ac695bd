"""How names and cognates change their letters from one language or script to the other."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from .alignment import Sequences, align
from .arrays import Ints
from .ngrams import Ngrams, code
from .tokens import is_word, romanize

_SURE_LINK = 0.4
_SHORTEST_WORD = 3
_LONGEST_WORD = 40
_FEWEST_EXAMPLES = 30
_LONGEST_CHUNK = 3
_CHUNKS_PER_LETTER = 16
_UNLIKELY = 4.0
_BEAM = 12
_AROUND = (0, 1, -1, 2, -2, 3)
_HISTORY = (-1, -2, -3)

Respelling = list[tuple[str, str]]
"""Each letter of a word, with the chunk of letters that it becomes."""


@dataclass
class Spelling:
    """Each letter's chunk is proposed from the letters around it, and whole words are then rescored by a
    joint-sequence model (Bisani and Ney 2008)."""

    chunks: dict[str, list[str]]
    by_neighbours: Ngrams
    by_history: Ngrams

    @classmethod
    def learn(cls, examples: Sequence[Respelling]) -> "Spelling":
        if len(examples) < _FEWEST_EXAMPLES:
            examples = []
        steps = [step for example in examples for step in (*example, ("", ""))]
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for letter, chunk in steps:
            seen[letter][chunk] += 1
        letters, chunks = (np.array([code(step[side]) for step in steps], np.int64) for side in (0, 1))
        units = (letters << 20) + chunks
        return cls(
            {
                letter: [chunk for chunk, _ in counts.most_common(_CHUNKS_PER_LETTER)]
                for letter, counts in seen.items()
            },
            Ngrams.learn(chunks, _within_word(letters, _AROUND)),
            Ngrams.learn(units, _within_word(units, _HISTORY)),
        )

    def respell(self, word: str) -> dict[str, float]:
        """Likely spellings in the other language, best first, with their log probabilities among these."""
        if len(word) > _LONGEST_WORD or 2 * sum(letter in self.chunks for letter in word) <= len(word):
            return {}
        letters = np.array([*map(code, word), 0], np.int64)
        choices = [self.chunks.get(letter) or [self._stand_in(letter)] for letter in word]
        places = np.repeat(np.arange(len(word)), [len(chunks) for chunks in choices])
        scores = iter(
            self.by_neighbours.log_probabilities(
                np.array([code(chunk) for chunks in choices for chunk in chunks], np.int64),
                [clue[places] for clue in _within_word(letters, _AROUND)],
            ).tolist()
        )
        beam: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
        for chunks in choices:
            scored = [(next(scores), chunk) for chunk in chunks]
            floor = max(scored)[0] - _UNLIKELY
            beam = nlargest(
                _BEAM,
                [
                    (total + score, (*path, chunk))
                    for score, chunk in scored
                    if score > floor
                    for total, path in beam
                ],
            )
        units = ((letters << 20) + np.array([[*map(code, path), 0] for _, path in beam], np.int64)).ravel()
        joint = self.by_history.log_probabilities(units, _within_word(units, _HISTORY)).reshape(len(beam), -1)
        totals = (joint.sum(1) + [total for total, _ in beam]) / 2
        spellings: dict[str, float] = {}
        for place in np.argsort(-totals, kind="stable"):
            spellings.setdefault("".join(beam[place][1]), float(totals[place] - np.logaddexp.reduce(totals)))
        spellings.pop("", None)
        return spellings

    def _stand_in(self, letter: str) -> str:
        """A letter that no example has is spelled like its plain Latin form."""
        return "".join(self.chunks.get(plain, [plain])[0] for plain in romanize(letter))


def is_spellable(key: str) -> bool:
    """Shorter words resemble each other by chance, and longer ones are not words."""
    return _SHORTEST_WORD <= len(key) <= _LONGEST_WORD and is_word(key)


def learn_spellings(cognates: Sequence[tuple[str, str]]) -> tuple[Spelling, Spelling]:
    """Both directions' spelling, from words that translate and resemble each other."""
    texts = ["\0" + "".join(f"{cognate[side]}\0" for cognate in cognates) for side in (0, 1)]
    links = align(_letters(texts[0]), _letters(texts[1]))
    sure = links.probabilities > _SURE_LINK
    sources, targets = links.sources[sure], links.targets[sure]
    return (
        Spelling.learn(list(_respellings(texts[0], texts[1], sources, targets))),
        Spelling.learn(list(_respellings(texts[1], texts[0], targets, sources))),
    )


def _letters(text: str) -> Sequences:
    looks = {letter: code(romanize(letter)[:1]) for letter in set(text)} | {"\0": 0}
    return Sequences(
        np.array([*map(ord, text)], np.int64), np.array([looks[letter] for letter in text], np.int64)
    )


def _respellings(source: str, target: str, sources: Ints, targets: Ints) -> Iterator[Respelling]:
    """Hand each target letter to the source letter it is linked to, or else to the previous letter's."""
    owners = np.zeros(len(target), np.int64)
    owners[targets[::-1]] = sources[::-1]
    owned = iter(owners[1:].tolist())
    start = 1
    for word, translation in zip(source.split("\0")[1:-1], target.split("\0")[1:-1], strict=True):
        chunks, place, in_order = [""] * len(word), 0, True
        for letter in translation:
            if owner := next(owned):
                in_order &= owner - start >= place
                place = owner - start
            chunks[place] += letter
        next(owned)
        start += len(word) + 1
        if in_order and max(map(len, chunks)) <= _LONGEST_CHUNK:
            yield list(zip(word, chunks, strict=True))


def _within_word(run: Ints, offsets: Sequence[int]) -> list[Ints]:
    """For each offset, what lies that far from each place of a run of words that each end with a zero."""
    reach = max(map(abs, offsets))
    margin = np.zeros(reach, np.int64)
    padded = np.concatenate((margin, run, margin))
    word = np.concatenate((margin - 1, np.cumsum(run == 0) - (run == 0), margin - 1))
    windows = [slice(reach + offset, reach + offset + len(run)) for offset in offsets]
    return [padded[window] * (word[window] == word[reach:-reach]) for window in windows]
