"""Direct translation against translation through English (table 8)."""

from ...sdk.pivot import pivot_language
from ..lab import Lab
from ..options import Count, Several, ShotsOrNone, StudyOptions
from ..tables import Row, Table
from ..trials import measured


class Options(StudyOptions):
    shots: Several[ShotsOrNone] = (0, 1)
    draws: Count = 3


def run(lab: Lab, options: Options) -> list[Table]:
    pivot_language(lab.languages)
    rows: list[Row] = []
    for shots in options.shots:
        drawn = [lab.draw(shots, (shots, draw)) for draw in range(options.draws if shots else 1)]
        routes = {
            route: [
                lab.run_with({"Route": route, "Shots": shots, "Draw": draw}, pairs, pivot=route != "direct")
                for draw, pairs in enumerate(drawn)
            ]
            for route in ("direct", "through English")
        }
        rows += [
            {"Route": route, "Shots": shots, **measured(draws, routes["direct"]), "Draws": len(draws)}
            for route, draws in routes.items()
        ]
    return [Table("Through English against direct translation", rows, over="Shots")]
