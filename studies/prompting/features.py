"""Spearman correlation between a demonstration's features and the quality it brings, 1-shot (table 2)."""

from collections.abc import Sequence
from pathlib import Path

from ...core.pairs import Pair, Side
from ...core.recipes import Selection
from ...core.significance import spearman
from ...sdk.features import feature_values
from ..lab import Lab
from ..options import Count, StudyOptions
from ..tables import Row, Table
from ..trials import measured
from .noisy_pool import noisy_pool

_CASE_SIDES = {Selection.CASE_SEM_SOURCE: Side.SOURCE, Selection.CASE_SEM_TARGET: Side.TARGET}


class Options(StudyOptions):
    draws: Count = 50
    mined: Path | None = None


def run(lab: Lab, options: Options) -> list[Table]:
    clean = lab.draw(options.draws)
    noisy = lab.draw(options.draws, "noisy", noisy_pool(lab, options.mined))
    pairs = clean + noisy
    values = {feature: _values(lab, feature, pairs) for feature in features(lab, options)}
    zero_shot = lab.run_with({"Pool": "none"}, [])
    trials = [
        lab.run_with(
            {"Pool": "clean" if i < len(clean) else "noisy", "Draw": i}
            | {str(feature): column[i] for feature, column in values.items()},
            [pair],
        )
        for i, pair in enumerate(pairs)
    ]
    rows: list[Row] = []
    for pool, count in (("clean", len(clean)), ("clean and noisy", len(pairs))):
        for feature, column in values.items():
            found = {
                metric: spearman(column[:count], [trial.scores[metric].value for trial in trials[:count]])
                for metric in zero_shot.scores
            }
            first = found.pop("chrF++")
            row: Row = {"Pool": pool, "Feature": feature, "ρ, chrF++": first, "p": first and first.p_value}
            rows.append(row | {f"ρ, {metric}": each for metric, each in found.items()} | {"Draws": count})
    pools = {"none": [zero_shot], "clean": trials[: len(clean)], "noisy": trials[len(clean) :]}
    quality = [
        {"Pool": pool} | measured(draws, zero_shot) | {"Draws": len(draws)} for pool, draws in pools.items()
    ]
    return [
        Table("Rank correlation of a demonstration's features with quality", rows, "ρ, chrF++"),
        Table("One demonstration against none", quality),
    ]


def features(lab: Lab, options: StudyOptions) -> list[Selection]:
    """MTScore needs COMET-QE. The judge's score, which also needs no reference, is always there."""
    skipped = {Selection.NONE, Selection.COMBINED}
    if not options.comet:
        skipped.add(Selection.MT_SCORE)
        lab.notes.append("mt-score needs the option `comet`; judge-score, the judge's own, stands in for it.")
    return [feature for feature in Selection if feature not in skipped]


def _values(lab: Lab, feature: Selection, pairs: Sequence[Pair]) -> list[float]:
    if feature not in _CASE_SIDES:
        return feature_values(lab.knowledge, feature, pairs)
    embed = lab.project.workspace.embedder
    cosines = embed([getattr(pair, _CASE_SIDES[feature]) for pair in pairs]) @ embed(lab.sources).T
    return [float(mean) for mean in cosines.mean(axis=1)]
