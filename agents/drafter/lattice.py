"""The search for the best path through a segment's options."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...stores.lexicon.arrays import Floats
from ...stores.lexicon.language_model import LanguageModel, Traits
from ...stores.lexicon.tokens import BOUNDARY
from .options import BIGRAM_FEATURES, Step


class Lattice:
    """Every bigram that a path could hold is scored in one call; Viterbi's search is then exact."""

    def __init__(self, steps: Sequence[Step], model: LanguageModel) -> None:
        """Every step has words, and where one ends another starts."""
        self.steps = steps
        # The segment's boundary stands last, as a step that ends at its start and starts at its end.
        length = max(step.end for step in steps)
        self._arriving: list[list[int]] = [[len(steps)], *([] for _ in range(length))]
        self._leaving: list[list[int]] = [*([] for _ in range(length)), [len(steps)]]
        keys: list[str] = []
        firsts, inner = [], []
        for number, (start, end, option) in enumerate(steps):
            self._leaving[start].append(number)
            self._arriving[end].append(number)
            firsts.append(len(keys))
            inner += [(number, len(keys) + place) for place in range(len(option.words) - 1)]
            keys += [word.key for word in option.words]
        bounds = np.array([*firsts, len(keys), len(keys) + 1])
        owners, lefts = np.array(inner, np.int64).reshape(-1, 2).T
        junctions = list(zip(self._arriving, self._leaving, strict=True))
        before = np.array([a for arriving, leaving in junctions for a in arriving for _ in leaving], np.int64)
        after = np.array([b for arriving, leaving in junctions for b in leaving * len(arriving)], np.int64)
        numbers = {key: number for number, key in enumerate(dict.fromkeys([*keys, BOUNDARY]))}
        tokens = np.array([numbers[key] for key in (*keys, BOUNDARY)])
        bigrams, places = np.unique(
            tokens[np.concatenate((lefts, bounds[before + 1] - 1))] * len(numbers)
            + tokens[np.concatenate((lefts + 1, bounds[after]))],
            return_inverse=True,
        )
        traits = Traits.of(list(numbers))
        scores = model.scores(*map(traits.at, np.divmod(bigrams, len(numbers))))[places]
        self._features = np.array([step.option.features for step in steps])
        np.add.at(self._features[:, BIGRAM_FEATURES], owners, scores[: len(owners)])
        self._junction_features = scores[len(owners) :]
        self._junction_starts = np.cumsum([0] + [len(a) * len(b) for a, b in junctions]).tolist()

    def best_path(self, weights: Floats) -> list[Step]:
        own = np.append(self._features @ weights, 0)
        joins = self._junction_features @ weights[BIGRAM_FEATURES]
        totals, previous = np.zeros(len(own)), np.zeros(len(own), np.int64)
        for arriving, leaving, (start, end) in zip(
            self._arriving, self._leaving, pairwise(self._junction_starts), strict=True
        ):
            if not arriving:
                continue  # Inside a glossary's term.
            paths = joins[start:end].reshape(len(arriving), -1) + totals[arriving, None]
            totals[leaving] = paths.max(0) + own[leaving]
            previous[leaving] = np.take(arriving, paths.argmax(0))
        path, step = [], previous[-1]
        while step != len(self.steps):
            path.append(self.steps[step])
            step = previous[step]
        return path[::-1]
