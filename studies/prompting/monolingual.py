"""Demonstrations made from monolingual text, against real pairs and none (figure 4)."""

from itertools import product

from ...core.recipes import Monolingual
from ...sdk.demonstrations import made_from_text
from ..lab import Lab
from ..options import Count, Several, Shots, StudyOptions
from ..tables import Row, Table
from ..trials import Trial, measured


class Options(StudyOptions):
    kinds: Several[Monolingual] = tuple(Monolingual)
    shots: Several[Shots] = (1, 5, 10)
    draws: Count = 3


def run(lab: Lab, options: Options) -> list[Table]:
    groups = {
        (kind, shots): [_trial(lab, kind, shots, draw) for draw in range(options.draws)]
        for shots in sorted(options.shots, reverse=True)
        for kind in options.kinds
    }
    zero_shot = lab.run_with({"Text": "zero-shot", "Shots": 0}, [])
    rows: list[Row] = [zero_shot.setting | measured(zero_shot, zero_shot)]
    for kind, shots in product(options.kinds, sorted(options.shots)):
        draws = groups[kind, shots]
        rows.append({"Text": _name(kind), "Shots": shots, **measured(draws, zero_shot), "Draws": len(draws)})
    lab.notes.append(
        "The monolingual text is one side of the pool, so every row is shown the same sentences."
    )
    tables = [Table("Monolingual demonstrations against zero-shot", rows, over="Shots")]
    if {Monolingual.BACK, Monolingual.FORWARD} <= set(options.kinds):
        rows = [
            {"Shots": shots} | measured(groups[Monolingual.BACK, shots], groups[Monolingual.FORWARD, shots])
            for shots in sorted(options.shots)
        ]
        tables.append(Table("Back-translation against forward-translation", rows))
    return tables


def _name(kind: Monolingual) -> str:
    return "real pairs" if kind is Monolingual.NONE else kind


def _trial(lab: Lab, kind: Monolingual, shots: int, draw: int) -> Trial:
    drawn = lab.draw(2 * shots, (shots, draw))
    pairs = drawn[:shots]
    if kind is not Monolingual.NONE:
        others = drawn[shots:] if kind is Monolingual.RANDOM_PAIRS else pairs
        sources, targets = [pair.source for pair in pairs], [pair.target for pair in others]
        pairs = made_from_text(lab.knowledge, lab.recipe(monolingual=kind), sources, targets)
    return lab.run_with({"Text": _name(kind), "Shots": shots, "Draw": draw}, pairs)
