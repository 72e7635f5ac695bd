"""Noisy demonstrations join `best` only on proof that they help noisy input and leave clean input as good."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..agents.noise.sampling import noise_of
from ..agents.proof import Gains, Proof, prove, race
from ..core.noise import NOISE_RATIO, Sampling, SyntheticNoise
from ..core.pairs import Pair
from ..core.proposals import attempts, gain_in_words
from ..core.recipes import Method, Recipe
from ..core.segments import fingerprint
from .best_optimizer import TOLERANCE
from .improvement import Improvement, Trial, conclude
from .knowledge import Knowledge
from .methods import recipe_for
from .proving_ground import ProvingGround
from .references import Measure, References

# With fewer, even identical outputs could not rule out a loss on clean input.
MIN_PAIRS = 200


def improve_robustness(knowledge: Knowledge) -> Improvement:
    references, current = References.of(knowledge), recipe_for(knowledge, Method.BEST)
    if knowledge.workspace.settings.recipe.noise:
        return Improvement("The setting `recipe.noise` fixes the demonstrations' noise; nothing changed.")
    if not (current.calls_model and current.shots):
        return Improvement("The recipe shows a model no demonstrations; nothing changed.")
    if references.measure is Measure.ACCEPTANCE or len(knowledge.pool.trusted.pairs) < MIN_PAIRS:
        return Improvement(
            f"A proof about noise needs {MIN_PAIRS} pairs from people or another model; nothing changed."
        )
    if references.shortage:
        return Improvement(references.shortage)
    return _Round(knowledge, references, current).run()


class _Round:
    def __init__(self, knowledge: Knowledge, references: References, current: Recipe) -> None:
        workspace = knowledge.workspace
        self._knowledge, self._references, self._current = knowledge, references, current
        self._settings = workspace.settings
        self._track = workspace.track(Method.BEST, knowledge.reverse)
        self._past = workspace.record.history.proposals(self._track)
        self._state = fingerprint(knowledge.state, current, self._settings.of_rounds())
        self._ground = ProvingGround(knowledge, [*references.racing, *references.proving])
        self._trials: dict[Recipe, Trial] = {}

    def run(self) -> Improvement:
        if any(each.evidence.get("noise_state") == self._state and not each.version for each in self._past):
            return Improvement("There are no new pairs since noise was last tried; nothing changed.")
        heat = self._noised(self._references.heat(len(self._past), self._settings.held_out_pairs))
        challengers = [replace(self._current, noise=each) for each in Sampling if each != self._current.noise]
        winner = race(challengers, lambda recipe, count: self._gains(recipe, heat[:count]), len(heat))
        if winner is None:
            return self._conclude("Nothing changed: no other demonstrations got ahead on noisy input.", {})

        # Both proofs must hold, so together they spend one attempt's share of the error rate.
        clean, earlier = self._references.proving, attempts(self._past)
        noisy = self._noised(clean)
        gain = prove(lambda count: self._gains(winner, noisy[:count]), len(noisy), earlier)
        evidence = {"change": _change(winner), **asdict(gain)}
        said = self._said(gain, "noised")
        if not gain.holds:
            return self._conclude(
                f"Nothing changed: {_change(winner)} are unproven, at {said}.", evidence, winner
            )
        harm = prove(
            lambda count: self._ground.gains(winner, self._current, clean[:count]),
            len(clean),
            earlier,
            -TOLERANCE,
        )
        outcome = "Promoted {}" if harm.holds else "Nothing changed: {} may harm clean input"
        summary = f"{outcome.format(_change(winner))}, at {said} and {self._said(harm, 'clean')}."
        return self._conclude(summary, evidence | {"clean": asdict(harm)}, winner, harm.holds)

    def _noised(self, pairs: Sequence[Pair]) -> list[Pair]:
        """With the kinds of noise in turn."""
        noiser, noised, step = noise_of(self._knowledge.pool).noiser, list(pairs), len(SyntheticNoise)
        for start, kind in enumerate(SyntheticNoise):
            part = pairs[start::step]
            sources = noiser.noised([pair.source for pair in part], kind, NOISE_RATIO, self._settings.seed)
            noised[start::step] = [
                replace(pair, source=text) for pair, text in zip(part, sources, strict=True)
            ]
        return noised

    def _gains(self, recipe: Recipe, pairs: Sequence[Pair]) -> Gains:
        gains = self._ground.gains(recipe, self._current, pairs)
        chrf = float(np.nanmean(self._ground.scores(recipe, pairs)))
        self._trials[recipe] = Trial(_change(recipe), recipe, len(pairs), chrf, float(gains.mean()))
        return gains

    def _said(self, proof: Proof, condition: str) -> str:
        return gain_in_words(asdict(proof) | {"measure": self._references.measure}, f"{condition} held-out")

    def _conclude(
        self, summary: str, evidence: dict[str, Any], winner: Recipe | None = None, proven: bool = False
    ) -> Improvement:
        evidence |= {"measure": f"{self._references.measure} with noise", "noise_state": self._state}
        tried = tuple(self._trials.values())
        improvement = Improvement(summary, winner if proven else None, tried, evidence, self._ground.usage)
        workspace = self._knowledge.workspace
        return conclude(workspace, self._track, improvement, self._current, winner or self._current, ())


def _change(recipe: Recipe) -> str:
    return f"{recipe.noise} demonstrations for noisy input"
