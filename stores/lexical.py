"""Lexical search: BM25 over words and their character n-grams."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, pairwise, repeat

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..core.words import words

_GRAM = 4
_K1, _B = 1.2, 0.75
# A feature in more texts than this barely tells them apart, and would make searches slow as the pool grows.
_MAX_POSTINGS = 2000


class _Postings:
    """How often each feature occurs in each of some texts."""

    def __init__(self, texts: Mapping[int, str]) -> None:
        self.texts = texts
        # N-grams are cut once per distinct word, and a sparse product spreads them over the texts.
        by_word, vocabulary = _counts(map(_units, texts.values()))
        by_gram, self._features = _counts(map(_grams, vocabulary))
        counts = by_word @ by_gram
        self._ids = np.fromiter(texts, np.int64, len(texts))
        self._lengths = counts.sum(axis=1).astype(np.float64)
        self.size = np.array([len(texts), self._lengths.sum()])
        # The last row is empty, and stands for every unknown feature.
        counts.resize(len(texts), len(self._features) + 1)
        self._by_feature = counts.T.tocsr()
        self._spread = np.diff(self._by_feature.indptr)

    def rows(self, features: Sequence[str]) -> NDArray[np.int64]:
        return np.fromiter(map(self._features.get, features, repeat(len(self._features))), np.int64)

    def spread(self, rows: NDArray[np.int64]) -> NDArray[np.int32]:
        return np.asarray(self._spread[rows])

    def scores(
        self, rows: NDArray[np.int64], weights: NDArray[np.float64], mean_length: float
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The ids of the texts that have any of these features, and their scores."""
        sizes = self._spread[rows]
        places = np.arange(sizes.sum()) + np.repeat(self._by_feature.indptr[rows + 1] - sizes.cumsum(), sizes)
        texts, counts = self._by_feature.indices[places], self._by_feature.data[places]
        norms = self._lengths.take(texts) * (_K1 * _B / mean_length) + _K1 * (1 - _B)
        scores = np.bincount(texts, np.repeat(weights, sizes) * counts / (counts + norms))
        positions = np.flatnonzero(scores > 0)
        return self._ids[positions], scores[positions].astype(np.float64)


@dataclass(frozen=True)
class LexicalIndex:
    """Changes are indexed apart from the first texts, and yet it ranks just as a new index would."""

    _first: _Postings
    _added: _Postings
    _gone: _Postings

    @classmethod
    def of(cls, texts: Mapping[int, str]) -> "LexicalIndex":
        return cls(_Postings(texts), _Postings({}), _Postings({}))

    @property
    def changes(self) -> int:
        return len(self._added.texts) + len(self._gone.texts)

    def changed(self, added: Mapping[int, str], gone: Mapping[int, str]) -> "LexicalIndex":
        now_added = {id_: text for id_, text in self._added.texts.items() if id_ not in gone} | dict(added)
        now_gone = {id_: text for id_, text in gone.items() if id_ not in self._added.texts}
        return LexicalIndex(self._first, _Postings(now_added), _Postings({**self._gone.texts, **now_gone}))

    def search(self, query: str, most: int) -> list[int]:
        """The ids of the texts that match best, best first (Robertson and Zaragoza 2009)."""
        features = sorted({gram for unit in _units(query) for gram in _grams(unit)})
        first, added, gone = self._first, self._added, self._gone
        rows = {part: part.rows(features) for part in (first, added, gone)}
        spread = first.spread(rows[first]) + added.spread(rows[added]) - gone.spread(rows[gone])
        texts, length = first.size + added.size - gone.size
        telling = spread <= _MAX_POSTINGS
        idf = np.log1p((texts - spread[telling] + 0.5) / (spread[telling] + 0.5))
        mean_length = max(length / max(texts, 1), 1)
        ids, scores = first.scores(rows[first][telling], idf, mean_length)
        if self.changes:
            live = ~np.isin(ids, list(gone.texts))
            new_ids, new_scores = added.scores(rows[added][telling], idf, mean_length)
            ids, scores = np.append(ids[live], new_ids), np.append(scores[live], new_scores)
        best = scores >= np.partition(scores, -most)[-most] if len(scores) > most else slice(None)
        return list(ids[best][np.lexsort((ids[best], -scores[best]))[:most]].tolist())


def _units(text: str) -> list[str]:
    """Words, and neighbouring one-letter words joined: a script without spaces has only those."""
    found = words(text)
    return found + [a + b for a, b in pairwise(found) if len(a) == len(b) == 1]


def _grams(word: str) -> list[str]:
    marked = f"<{word}>"
    starts = range(len(marked) - _GRAM + 1) if len(marked) > _GRAM else ()
    return [marked, *[marked[start : start + _GRAM] for start in starts]]


def _counts(rows: Iterable[Iterable[str]]) -> tuple[sparse.csr_array, dict[str, int]]:
    """A count matrix, and each item's column."""
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    indices, ends = array("i"), [0]
    for row in rows:
        indices.extend(map(columns.__getitem__, row))
        ends.append(len(indices))
    arrays = np.ones(len(indices), np.float32), np.array(indices, np.int32), np.array(ends, np.int32)
    return sparse.csr_array(arrays, shape=(len(ends) - 1, len(columns))), dict(columns)
