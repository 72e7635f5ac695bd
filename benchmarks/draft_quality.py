"""The no-model draft: its chrF++ on FLORES dev, and what each part adds on held-out Seed articles.

Finished rows are kept in benchmarks/results/draft/; delete that folder after changing the code.
"""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean

import numpy as np
from public_data import ENGLISH, LANGUAGES, flores, human_pool, teacher_pool, tuning_split
from sacrebleu import CHRF
from tables import print_table

from everglot.agents.drafter import Drafter
from everglot.agents.drafter.options import WEIGHTS
from everglot.core.pairs import Origin, Pair
from everglot.stores.lexicon import Lexicon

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

Bitext = Sequence[tuple[str, str]]
POOLS: dict[str, Callable[[str, str], Bitext]] = {
    "human": human_pool,
    "teacher": teacher_pool,
    "kept": lambda source, target: tuning_split(source, target)[0],
    "small": lambda source, target: tuning_split(source, target)[0][:1000],
}


@lru_cache(maxsize=len(POOLS))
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
        "The draft on FLORES dev",
        ["Direction", *rows[0]],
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
        "What each part of the draft adds",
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


if __name__ == "__main__":
    report_flores()
    report_parts()
