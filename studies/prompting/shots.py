"""How quality, and its spread, change with the number of demonstrations (figure 1)."""

from statistics import pstdev

from ..lab import Lab
from ..options import Count, Several, ShotsOrNone, StudyOptions
from ..tables import Table
from ..trials import measured


class Options(StudyOptions):
    shots: Several[ShotsOrNone] = (0, 1, 5, 10, 20)
    draws: Count = 10


def run(lab: Lab, options: Options) -> list[Table]:
    grid = {
        shots: [lab.draw(shots, (shots, draw)) for draw in range(options.draws if shots else 1)]
        for shots in sorted({0, *options.shots})
    }
    trials = {
        shots: [lab.run_with({"Shots": shots, "Draw": draw}, pairs) for draw, pairs in enumerate(draws)]
        for shots, draws in grid.items()
    }
    rows = []
    for shots, draws in trials.items():
        values = [trial.chrf.value for trial in draws]
        rows.append(
            {"Shots": shots}
            | measured(draws, trials[0])
            | {"Draws": len(draws), "Worst": min(values), "Best": max(values), "Deviation": pstdev(values)}
            | {"Tokens each": sum(trial.tokens for trial in draws) // (len(draws) * len(lab.sources))}
        )
    lab.notes.append(
        "A draw is one random set of demonstrations. Worst, best and deviation are of the draws' chrF++."
    )
    return [Table("Random demonstrations against zero-shot", rows, over="Shots")]
