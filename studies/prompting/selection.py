"""Top-ranked demonstrations against random ones, from a clean pool and from a noisy one (table 3)."""

from collections.abc import Sequence
from pathlib import Path

from ...core.pairs import Pair
from ...core.recipes import Selection
from ...sdk.features import has_usual_length, top_ranked
from ..lab import Lab
from ..options import Count, Several, Shots, StudyOptions
from ..tables import Row, Table
from ..trials import Trial, measured
from .noisy_pool import noisy_pool


class Options(StudyOptions):
    selections: Several[Selection] = (Selection.SEM_SCORE, Selection.LM_SCORE, Selection.TARGET_LENGTH)
    shots: Several[Shots] = (1, 5)
    draws: Count = 3
    mined: Path | None = None


def run(lab: Lab, options: Options) -> list[Table]:
    pools = {
        "clean": (lab.knowledge.pool.trusted.pairs, options.selections),
        "noisy": (noisy_pool(lab, options.mined), (Selection.COMBINED,)),
    }
    rows: list[Row] = []
    for name, (pairs, selections) in pools.items():
        for shots in options.shots:
            groups = [
                _trials(lab, name, pairs, selection, shots, options.draws)
                for selection in dict.fromkeys([Selection.NONE, *selections])
            ]
            for draws in groups:
                setting = {key: value for key, value in draws[0].setting.items() if key != "Draw"}
                rows.append(setting | measured(draws, groups[0]) | {"Draws": len(draws)})
    zero_shot = lab.run_with({"Pool": "none", "Shots": 0, "Selection": None}, [])
    lab.notes.append("Gains are over random demonstrations from the same pool. Draws take successive ranks.")
    return [Table("Selection strategies", [*rows, zero_shot.setting | measured(zero_shot)])]


def _trials(
    lab: Lab, pool: str, pairs: Sequence[Pair], selection: Selection, shots: int, draws: int
) -> list[Trial]:
    setting: Row = {"Pool": pool, "Shots": shots, "Selection": selection}
    if selection in (Selection.CASE_SEM_SOURCE, Selection.CASE_SEM_TARGET):
        return [lab.run(setting, lab.recipe(shots=shots, selection=selection))]
    if selection is Selection.NONE:
        setting["Selection"] = "random"
        # The baseline gets the same filter on length.
        usual = list(filter(has_usual_length, pairs))
        ranked = lab.draw(shots * draws, shots, usual if len(usual) >= shots * draws else pairs)
    else:
        ranked = top_ranked(lab.knowledge, selection, pairs, shots * draws)
    return [
        lab.run_with(setting | {"Draw": draw}, ranked[draw * shots : (draw + 1) * shots][::-1])
        for draw in range(draws)
    ]
