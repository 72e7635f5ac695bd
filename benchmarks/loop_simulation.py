"""A simulation of the race and the proof, on score differences replayed from real outputs."""

from itertools import permutations

import numpy as np
from model_runs import Setup
from tabulate import tabulate

from everglot.agents.proof import prove, race
from everglot.core.metrics import chrf
from everglot.sdk.references import MOST_PROOF_PAIRS, Measure, References
from everglot.sdk.settings import Settings

RUNS, ROUNDS = 200, 20
STANDING, NEW_EACH_ROUND = 9, 2
BETTER = 3.0
HEAT = Settings.model_fields["held_out_pairs"].default


def replayed_differences():
    """Sentence chrF++ of each real method minus another's, shifted to a mean of 0. They keep their skew."""
    setup = Setup("fur_Latn", True, "teacher")
    scores = [
        chrf(setup.run(method)["outputs"], setup.test_set[1]).by_sentence()
        for method in ("zero-shot", "icl", "dail", "draft", "best")
    ]
    return np.array([first - second - (first - second).mean() for first, second in permutations(scores, 2)])


def first_promotion(differences, pairs, seed, better_in):
    """The true gain of the first recipe promoted, if any. A better one races in the rounds `better_in`."""
    dice = np.random.default_rng(seed)
    order = list(range(pairs))
    references = References(Measure.CHRF, pairs, order[: pairs // 4], order[pairs // 4 :][:MOST_PROOF_PAIRS])
    true_gains = np.zeros(1 + STANDING + ROUNDS * NEW_EACH_ROUND)
    true_gains[0] = BETTER
    gains = np.array([dice.choice(dice.choice(differences), pairs) + gain for gain in true_gains])
    unproven = []
    for turn in range(ROUNDS):
        new = range(1 + STANDING + turn * NEW_EACH_ROUND, len(gains))[:NEW_EACH_ROUND]
        challengers = [*new, *range(1, 1 + STANDING), *[0] * (turn in better_in)]
        challengers = [recipe for recipe in challengers if recipe not in unproven]
        heat, proving = references.heat(turn, HEAT), references.proving
        winner = race(challengers, lambda recipe, count, heat=heat: gains[recipe, heat[:count]], len(heat))
        if winner is not None:
            if prove(
                lambda count, own=gains[winner, proving]: own[:count], len(proving), len(unproven)
            ).holds:
                return true_gains[winner]
            unproven.append(winner)
    return None


def main():
    differences = replayed_differences()
    cases = {
        "No recipe is better: any is promoted": ((), 0.0),
        "One is 3 better: it is promoted": (range(ROUNDS), BETTER),
        "The same, but it races in the first round only": ((0,), BETTER),
    }
    rows = []
    for name, (rounds, wanted) in cases.items():
        outcomes = [
            [first_promotion(differences, n, seed, rounds) for seed in range(RUNS)] for n in (1000, 200)
        ]
        rows.append([name, *(f"{each.count(wanted) / RUNS:.1%}" for each in outcomes)])
    print(tabulate(rows, [f"Of {RUNS} runs of {ROUNDS} rounds", "1,000 pairs", "200 pairs"], "github"))
    print(
        f"Differences' standard deviations: {differences.std(1).min():.1f} to {differences.std(1).max():.1f}"
    )


if __name__ == "__main__":
    main()
