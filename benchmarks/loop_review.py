"""Reviewing what `review` picks against reviewing at random, with Seed's references as the reviewer."""

import random
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from loop_contest import saved
from matplotlib.figure import Figure
from public_data import ENGLISH, flores, human_pool
from tabulate import tabulate

from everglot import Project
from everglot.core.metrics import chrf
from everglot.core.translations import Translation, Via
from everglot.core.words import words
from everglot.sdk.spending import Account

DIRECTIONS = [("fur_Latn", ENGLISH), (ENGLISH, "lij_Latn"), ("hne_Deva", ENGLISH)]
START = 200
BUDGETS = [2500, 5000, 10_000, 20_000, 40_000]
RANDOM_ORDERS = 2
PLOT = Path(__file__).parents[1] / "docs" / "review-curve.svg"


def curve(languages, seed):
    """Test chrF++ of the draft at each budget of source words. With no seed, `review` picks."""
    pairs, test = human_pool(*languages), flores(*languages)[::4]
    random.Random(0).shuffle(pairs)
    references = dict(pairs[START:])
    with TemporaryDirectory() as folder, Project.create(folder, *languages) as project:
        project.add_pairs(pairs[:START])
        if seed is None:
            order = picked(project, references)
        else:
            order = random.Random(seed).sample(list(references), len(references))
        read = list(accumulate(len(words(source)) for source in order))
        scores = []
        for budget in [0, *BUDGETS]:
            if reviewed := order[: np.searchsorted(read, budget, "right")]:
                project.add_pairs((source, references[source]) for source in reviewed)
            knowledge = project.workspace.knowledge(False)
            scores.append(chrf([knowledge.draft(source) for source, _ in test], [t for _, t in test]).value)
        return scores


def picked(project, sources):
    """The sources are recorded untranslated and unjudged, so the picks rest on their words alone."""
    record = project.workspace.record
    run = Account(record, "translate", project.workspace.track("draft", False)).run
    record.runs.note(run, [Translation(source, source, via=Via.DRAFT) for source in sources])
    return [each.source for each in project.review.pick(len(sources))]


def words_needed(scores, wanted):
    """By interpolation between the budgets, on a log scale."""
    return float(np.exp(np.interp(wanted, np.maximum.accumulate(scores[1:]), np.log(BUDGETS))))


def main():
    figure, rows = Figure(figsize=(10, 3.2), layout="constrained"), []
    for axes, languages in zip(figure.subplots(1, len(DIRECTIONS)), DIRECTIONS, strict=True):
        name = " to ".join(code[:3] for code in languages)
        ours, *others = (
            saved(f"review-{name}-{seed}", lambda seed=seed, languages=languages: curve(languages, seed))
            for seed in (None, *range(RANDOM_ORDERS))
        )
        chance = np.mean(others, axis=0)
        savings = [1 - words_needed(ours, chance[i + 1]) / BUDGETS[i] for i in range(1, len(BUDGETS))]
        rows.append([name, *(f"{saving:.0%}" for saving in savings)])
        axes.plot([0, *BUDGETS], ours, "o-", label="review")
        axes.plot([0, *BUDGETS], chance, "s--", label="at random")
        axes.set(title=name, xlabel="source words reviewed", ylabel="chrF++")
    axes.legend()
    figure.savefig(PLOT, metadata={"Date": None, "Creator": None})
    print(tabulate(rows, ["Words saved, at random's", *(f"{n:,}" for n in BUDGETS[1:])], "github"))


if __name__ == "__main__":
    main()
