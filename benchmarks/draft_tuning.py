"""Fits the drafter's weights on Seed articles held out from the pool, and prints them."""

from collections.abc import Sequence

import numpy as np
from draft_quality import DIRECTIONS, METRIC, held_out, lexicon
from scipy.optimize import minimize

from everglot.agents.drafter import Drafter
from everglot.agents.drafter.options import BIGRAM_FEATURES, WEIGHTS, Features, placed
from everglot.agents.drafter.writer import Writer
from everglot.stores.lexicon import Direction
from everglot.stores.lexicon.arrays import Floats
from everglot.stores.lexicon.language_model import Traits
from everglot.stores.lexicon.tokens import BOUNDARY, tokenize

# Sentences per direction for each pool. Small pools stand in for text far from the pool's domain.
TUNING_SENTENCES = {"kept": 70, "small": 30, "teacher": 30}
TUNING_ROUNDS = 4
TUNING_SAMPLES = 4
# chrF++ barely sees what these stand for: people over teachers, entries over inference, "a" or "an".
UNTUNED = ("overruled", "entry", "elision", "foreign")
# chrF++ rewards recall, so tuning would otherwise learn to pad the draft.
PADDING_COST = 12


class TuningSentence:
    """A sentence's lattice, and the features and worth of every draft that has been drawn from it."""

    def __init__(self, drafter: Drafter, direction: Direction, source: str, reference: str) -> None:
        tokens = tokenize(source)
        self._lattice, self._writer = drafter.lattice(tokens, frozenset()), Writer(direction, tokens)
        self._model, self._reference = direction.target.model, reference
        self.drafts: dict[bytes, tuple[Floats, float]] = {}

    def draw(self, weights: Floats) -> None:
        path = self._lattice.best_path(weights)
        features = np.sum([step.option.features for step in path], axis=0)
        if (identity := features.tobytes()) not in self.drafts:
            words = placed(path)
            keys = [BOUNDARY, *(word.key for word in words), BOUNDARY]
            features[BIGRAM_FEATURES] += self._model.scores(Traits.of(keys[:-1]), Traits.of(keys[1:])).sum(0)
            draft, length = self._writer.write(words), len(self._reference)
            score = METRIC.sentence_score(draft, [self._reference]).score
            self.drafts[identity] = features, score * length - PADDING_COST * max(len(draft) - length, 0)


def least_risk(sentences: Sequence[TuningSentence], weights: Floats, reach: Floats) -> Floats:
    """Nearby weights that raise the expected worth of the drafts drawn so far (Smith and Eisner 2006)."""
    features, worth = map(np.array, zip(*(d for s in sentences for d in s.drafts.values()), strict=True))
    owner = np.repeat(np.arange(len(sentences)), [len(sentence.drafts) for sentence in sentences])
    starts = np.flatnonzero(np.diff(owner, prepend=-1))

    def loss(move: Floats) -> tuple[float, Floats]:
        scores = features @ (weights + move * reach)
        chances = np.exp(scores - np.logaddexp.reduceat(scores, starts)[owner])
        expected = np.add.reduceat(chances * worth, starts)
        gradient = features.T @ (chances * (worth - expected[owner])) * reach
        restraint = len(sentences)
        return restraint * move @ move - expected.sum(), 2 * restraint * move - gradient

    return (weights + minimize(loss, np.zeros(len(weights)), jac=True).x * reach).astype(np.float32)


def tune() -> None:
    sentences = []
    for language, reverse in DIRECTIONS:
        for pool, size in TUNING_SENTENCES.items():
            direction = lexicon(pool, language).direction(reverse)
            drafter = Drafter(direction)
            sentences += [
                TuningSentence(drafter, direction, *pair) for pair in held_out(language, reverse, size, 0)
            ]
    random, weights = np.random.default_rng(0), WEIGHTS.vector()
    reach = (0.15 + np.abs(weights) / 5) * [name not in UNTUNED for name in Features._fields]
    for _ in range(TUNING_ROUNDS):
        for sentence in sentences:
            for noise in (0, *random.normal(size=(TUNING_SAMPLES, len(weights)))):
                sentence.draw(weights + noise * reach)
        # Only the weights' direction matters to the search; their size is kept, as pruning depends on it.
        tuned = least_risk(sentences, weights, reach)
        weights = np.where(reach > 0, tuned * np.linalg.norm(weights) / np.linalg.norm(tuned), weights)
    print(Features(*(round(weight, 2) for weight in weights.tolist())))


if __name__ == "__main__":
    tune()
