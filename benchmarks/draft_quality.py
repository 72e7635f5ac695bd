"""The quality of the no-model draft, as Markdown tables of chrF++.

python benchmarks/draft_quality.py [flores] [parts] [tune]

flores  the draft against copying the source, on FLORES dev, with the human and the teacher pool
parts   what each part adds, on Seed articles held out from the pool
tune    fit the drafter's weights on those articles, and print them

Finished rows are kept in benchmarks/results/draft/; delete that folder after changing the code.
"""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean

import numpy as np
from public_data import ENGLISH, LANGUAGES, flores, human_pool, teacher_pool, tuning_split
from sacrebleu import CHRF
from scipy.optimize import minimize

from everglot.agents.drafter import Drafter
from everglot.agents.drafter.options import BIGRAM_FEATURES, WEIGHTS, Features, placed
from everglot.agents.drafter.writer import Writer
from everglot.core.pairs import Origin, Pair
from everglot.stores.lexicon import Direction, Lexicon
from everglot.stores.lexicon.arrays import Floats
from everglot.stores.lexicon.language_model import Traits
from everglot.stores.lexicon.tokens import BOUNDARY, tokenize

RESULTS = Path(__file__).parent / "results" / "draft"
METRIC = CHRF(word_order=2)
DIRECTIONS = [(language, reverse) for language in LANGUAGES for reverse in (False, True)]

NEVER = -1000
PARTS = {
    "Nothing (the full draft)": WEIGHTS,
    "Phrases of several words": WEIGHTS._replace(long_phrase=NEVER),
    "Word bigrams": WEIGHTS._replace(fluency=0, commonness=WEIGHTS.commonness + WEIGHTS.fluency),
    "Bigrams of endings": WEIGHTS._replace(agreement=0),
    "The next word's initial": WEIGHTS._replace(elision=0),
    "Leaving words out": WEIGHTS._replace(omission=NEVER),
    "Swapping neighbours": WEIGHTS._replace(swap=NEVER),
    "Near matches": WEIGHTS._replace(near_match=NEVER),
    "Respelling into new words": WEIGHTS._replace(respelled=NEVER),
    "Respelling into known words": WEIGHTS._replace(attested=NEVER),
    "All guesses at unknown words": WEIGHTS._replace(near_match=NEVER, respelled=NEVER, attested=NEVER),
}
PARTS_SENTENCES = 80

# Sentences per direction for each pool. Small pools stand in for text far from the pool's domain.
TUNING_SENTENCES = {"kept": 70, "small": 30, "teacher": 30}
TUNING_ROUNDS = 4
TUNING_SAMPLES = 4
# chrF++ barely sees what these stand for: people over teachers, entries over inference, "a" or "an".
UNTUNED = ("overruled", "entry", "elision", "foreign")
# chrF++ rewards recall, so tuning would otherwise learn to pad the draft.
PADDING_COST = 12

Bitext = Sequence[tuple[str, str]]
POOLS: dict[str, Callable[[str, str], Bitext]] = {
    "human": human_pool,
    "teacher": teacher_pool,
    "kept": lambda source, target: tuning_split(source, target)[0],
    "small": lambda source, target: tuning_split(source, target)[0][:1000],
}


@lru_cache(maxsize=len(TUNING_SENTENCES))
def lexicon(pool: str, language: str) -> Lexicon:
    origin = Origin.TEACHER if pool == "teacher" else Origin.HUMAN
    return Lexicon.learn(
        [Pair(*texts, origin, id=n) for n, texts in enumerate(POOLS[pool](language, ENGLISH))]
    )


def oriented(pairs: Bitext, reverse: bool) -> Bitext:
    return [(english, other) for other, english in pairs] if reverse else pairs


def held_out(language: str, reverse: bool, size: int, part: int) -> Bitext:
    """An even sample of one half of the held-out sentences: half 0 tunes, half 1 measures the parts."""
    pairs = oriented(tuning_split(language, ENGLISH)[1][part::2], reverse)
    return [pairs[n * len(pairs) // size] for n in range(size)]


def chrf(translate: Callable[[str], str], pairs: Bitext) -> float:
    return METRIC.corpus_score([translate(source) for source, _ in pairs], [[r for _, r in pairs]]).score


def remembered(name: str, measure: Callable[[str, bool], dict[str, float]]) -> list[dict[str, float]]:
    """One row per direction, measured unless an earlier run left it."""
    RESULTS.mkdir(parents=True, exist_ok=True)
    rows = []
    for language, reverse in DIRECTIONS:
        path = RESULTS / f"{name}-{label(language, reverse).replace(' ', '-')}.json"
        if not path.exists():
            path.write_text(json.dumps(measure(language, reverse)))
        rows.append(json.loads(path.read_text()))
    return rows


def label(language: str, reverse: bool) -> str:
    return f"eng to {language[:3]}" if reverse else f"{language[:3]} to eng"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def report_flores() -> None:
    def measure(language: str, reverse: bool) -> dict[str, float]:
        test = oriented(flores(language, ENGLISH), reverse)
        return {"Copy": chrf(str, test)} | {
            f"Draft, {pool} pool": chrf(Drafter(lexicon(pool, language).direction(reverse)).draft, test)
            for pool in ("human", "teacher")
        }

    rows = remembered("flores", measure)
    rows.append({column: fmean(row[column] for row in rows) for column in rows[0]})
    names = [*(label(*direction) for direction in DIRECTIONS), "Mean"]
    print_table(
        ["FLORES dev", *rows[0]],
        ([name, *(f"{score:.1f}" for score in row.values())] for name, row in zip(names, rows, strict=True)),
    )


def report_parts() -> None:
    def measure(language: str, reverse: bool) -> dict[str, float]:
        direction = lexicon("kept", language).direction(reverse)
        test = held_out(language, reverse, PARTS_SENTENCES, part=1)
        return {part: chrf(Drafter(direction, weights).draft, test) for part, weights in PARTS.items()}

    rows = remembered("parts", measure)
    scores = np.array([[row[part] for row in rows] for part in PARTS])
    print_table(
        ["Without", "Held-out Seed", "Change", "Directions that lose"],
        (
            [
                part,
                f"{row.mean():.2f}",
                f"{(row - scores[0]).mean():+.2f}",
                f"{(row < scores[0]).sum()} of {len(row)}",
            ]
            for part, row in zip(PARTS, scores, strict=True)
        ),
    )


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
    commands = {"flores": report_flores, "parts": report_parts, "tune": tune}
    chosen = sys.argv[1:] or ["flores", "parts"]
    if not commands.keys() >= set(chosen):
        sys.exit(__doc__)
    for command in chosen:
        commands[command]()
