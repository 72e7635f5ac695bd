"""Lexical search: BM25 over words and their character n-grams."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from ..core.words import words

_GRAM = 4
_K1, _B = 1.2, 0.75
# A feature in more texts than this barely tells them apart, and would make searches slow as the pool grows.
_MAX_POSTINGS = 2000


class LexicalIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        self._features: dict[str, int] = {}
        vocabulary: dict[str, int] = {}
        # N-grams are cut once per distinct word, and a sparse product spreads them over the texts.
        word_counts = _counts((_units(text) for text in texts), vocabulary)
        counts = (word_counts @ _counts(map(_grams, vocabulary), self._features)).tocoo()
        lengths = np.bincount(counts.row, counts.data, len(texts))
        spread = np.bincount(counts.col, minlength=len(self._features))
        idf = np.log1p((len(texts) - spread + 0.5) / (spread + 0.5)) * (spread <= _MAX_POSTINGS)
        norm = 1 - _B + _B * lengths / max(lengths.sum() / max(len(texts), 1), 1)
        weights = idf[counts.col] * counts.data / (counts.data + _K1 * norm[counts.row])
        self._postings = sparse.csr_array(
            (weights.astype(np.float32), (counts.col, counts.row)), counts.shape[::-1]
        )
        self._postings.eliminate_zeros()

    def search(self, query: str, count: int) -> list[int]:
        """The positions of the texts that match best, best first (Robertson and Zaragoza 2009)."""
        grams = {gram for unit in _units(query) for gram in _grams(unit)}
        postings = self._postings[sorted(self._features[gram] for gram in grams if gram in self._features)]
        positions, where = np.unique(postings.indices, return_inverse=True)
        scores = np.bincount(where, postings.data, len(positions))
        return [int(position) for position in positions[np.argsort(-scores, kind="stable")[:count]]]


def _units(text: str) -> list[str]:
    """Words, and neighbouring one-letter words joined: a script without spaces has only those."""
    found = words(text)
    return found + [a + b for a, b in pairwise(found) if len(a) == len(b) == 1]


def _grams(word: str) -> Iterator[str]:
    marked = f"<{word}>"
    yield marked
    if len(marked) > _GRAM:
        yield from (marked[start : start + _GRAM] for start in range(len(marked) - _GRAM + 1))


def _counts(rows: Iterable[Iterable[str]], columns: dict[str, int]) -> sparse.csr_array:
    """A count matrix, adding to `columns` each item that is new."""
    indices: list[int] = []
    ends = [0]
    for row in rows:
        indices += [columns.setdefault(item, len(columns)) for item in row]
        ends.append(len(indices))
    arrays = np.ones(len(indices), np.float32), np.array(indices, np.int32), np.array(ends, np.int32)
    return sparse.csr_array(arrays, shape=(len(ends) - 1, len(columns)))
