"""Whether noisy demonstrations make a model robust to noisy input (Pan et al. 2024, sections 4 and 5)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..agents.noise.sampling import noise_of
from ..core.noise import NOISE_RATIO, Sampling, SyntheticNoise
from .lab import Lab
from .noise_natural import labelled_sample, natural_tables, nearest
from .options import Count, Several, Shots, StudyOptions
from .tables import Row, Table
from .trials import Trial, measured

Ratio = Annotated[float, Field(gt=0, le=1)]
_CLEAN_INPUT = "clean"


class Options(StudyOptions):
    parts: Several[Literal["synthetic", "natural"]] = ("synthetic", "natural")
    shots: Several[Shots] = (1, 3, 5)
    kinds: Several[SyntheticNoise] = tuple(SyntheticNoise)
    ratio: Ratio = NOISE_RATIO
    ratios: Several[Ratio] = (0.1, 0.3, 0.5)
    """For the sweep over the demonstrations' noise. The input keeps `ratio`."""
    labelled_pairs: Count = 300
    labels: Path | None = None
    rules_only: bool = False


def run(lab: Lab, options: Options) -> list[Table]:
    lab.draw(max(options.shots))  # Refuses a pool that cannot fill the shots.
    # First, so that a faulty file of labels is refused before any translation is paid for.
    labelled = "natural" in options.parts and labelled_sample(
        lab, options.labelled_pairs, options.labels, options.rules_only
    )
    tables = []
    if "synthetic" in options.parts:
        grid = _Grid(lab, options)
        tables += [grid.samplings(), grid.summary(), grid.sweep(), grid.detection()]
    return tables + (natural_tables(lab, labelled, options.shots) if labelled else [])


class _Grid:
    """Every sampling is shown the same pairs, so that only their noise differs."""

    def __init__(self, lab: Lab, options: Options) -> None:
        self._lab, self._options = lab, options
        self._noise = noise_of(lab.knowledge.pool)
        self._inputs: dict[SyntheticNoise | None, Sequence[str]] = {None: lab.sources}
        for kind in options.kinds:
            self._inputs[kind] = self._noise.noiser.noised(lab.sources, kind, options.ratio, lab.seed)
        self._nearest = {
            kind: nearest(lab.knowledge.pool, sources, max(options.shots))
            for kind, sources in self._inputs.items()
        }
        self._trials: dict[object, Trial] = {}

    def samplings(self) -> Table:
        rows: list[Row] = []
        for kind in self._inputs:
            zero_shot = self._trial(kind, Sampling.CLEAN, 0)
            rows.append(_setting(kind, "zero-shot", 0) | measured(zero_shot, zero_shot))
            for shots in self._options.shots:
                clean = self._trial(kind, Sampling.CLEAN, shots)
                rows += [
                    _setting(kind, sampling, shots) | measured(self._trial(kind, sampling, shots), clean)
                    for sampling in _samplings_for([kind])
                ]
        return Table("Synthetic noise: each sampling against CLEAN with as many shots", rows)

    def summary(self) -> Table:
        groups: dict[str, Sequence[SyntheticNoise | None]] = {
            kind or _CLEAN_INPUT: [kind] for kind in self._inputs
        }
        rows = []
        for name, kinds in (groups | {"all noisy": self._options.kinds}).items():
            trials = {each: self._pooled(kinds, each, self._options.shots) for each in _samplings_for(kinds)}
            rows += [
                {"Input": name, "Sampling": sampling} | measured(trial, trials[Sampling.CLEAN])
                for sampling, trial in trials.items()
            ]
        return Table("Synthetic noise: all numbers of shots together", rows)

    def sweep(self) -> Table:
        options, rows = self._options, []
        groups: dict[str | int, Sequence[int]] = {shots: [shots] for shots in options.shots}
        for name, shots in (groups | {"all": options.shots} if len(groups) > 1 else groups).items():
            clean = self._pooled(options.kinds, Sampling.CLEAN, shots)
            for ratio in sorted(options.ratios):
                scores = measured(self._pooled(options.kinds, Sampling.MIXED, shots, ratio), clean)
                rows.append({"Shots": name, "Ratio": ratio, "Gain": scores["Gain"]} | scores)
        return Table(
            "MIXED against CLEAN on noisy input, by the demonstrations' noise", rows, "Gain", "Ratio"
        )

    def detection(self) -> Table:
        rows: list[Row] = []
        for kind, sources in self._inputs.items():
            found = Counter(map(self._noise.detector.kind_of, sources))
            row: Row = {
                "Input": kind or _CLEAN_INPUT,
                "Looks noisy, %": 100 - 100 * found[None] / len(sources),
            }
            row |= {f"As {each}": found[each] for each in SyntheticNoise}
            rows.append(row | {"Sentences": len(sources)})
        self._lab.notes.append(
            "As in the paper, the study tells each sampling the input's true kind of noise."
            " In a project, only input that looks noisy gets noisy demonstrations."
        )
        return Table("What a project would take for noisy", rows, "Looks noisy, %")

    def _trial(
        self, kind: SyntheticNoise | None, sampling: Sampling, shots: int, ratio: float | None = None
    ) -> Trial:
        lab, sources, ratio = self._lab, self._inputs[kind], ratio or self._options.ratio
        if (key := (kind, sampling, shots, ratio)) not in self._trials:
            recipe = lab.recipe(shots=shots, noise=sampling, noise_ratio=ratio)
            # MIXED is the same for any input, and the paper gives it to clean input too.
            kinds = [kind or SyntheticNoise.MIXED] * len(sources)
            chosen = [pairs[len(pairs) - shots :] for pairs in self._nearest[kind]]
            shown = self._noise.demonstrations(chosen, kinds, recipe, lab.seed)
            setting = _setting(kind, sampling, shots) | {"Ratio": ratio}
            self._trials[key] = lab.run(setting, recipe, shown, sources=sources)
        return self._trials[key]

    def _pooled(
        self,
        kinds: Sequence[SyntheticNoise | None],
        sampling: Sampling,
        shots: Sequence[int],
        ratio: float | None = None,
    ) -> Trial:
        """Several cells as one. A sentence's versions are summed, so that they are resampled together."""
        trials = [self._trial(kind, sampling, count, ratio) for kind in kinds for count in shots]
        scores = {
            metric: replace(
                score, statistics=np.sum([each.scores[metric].statistics for each in trials], axis=0)
            )
            for metric, score in trials[0].scores.items()
        }
        return replace(trials[0], scores=scores)


def _setting(kind: SyntheticNoise | None, sampling: str, shots: int) -> Row:
    return {"Input": kind or _CLEAN_INPUT, "Sampling": sampling, "Shots": shots}


def _samplings_for(kinds: Sequence[SyntheticNoise | None]) -> list[Sampling]:
    """For clean input, SPECIFIC is CLEAN."""
    return [each for each in Sampling if any(kinds) or each is not Sampling.SPECIFIC]
