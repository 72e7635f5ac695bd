"""The optimizer of `best`: held-out pairs must prove a recipe better, or as good for less."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..agents.proof import CHRF_SWING, FIRST_HEAT, Gains, Proof, prove, race
from ..core.pairs import Pair
from ..core.proposals import attempts, gain_in_words
from ..core.recipes import Method, Recipe
from ..core.segments import fingerprint
from ..prompts import PastInstruction
from .contenders import contenders
from .improvement import Improvement, Trial, conclude
from .knowledge import Knowledge
from .methods import recipe_for
from .proposing import dspy_proposals, rewrites
from .proving_ground import ProvingGround
from .references import Measure, References

TOLERANCE = 0.5
"""The chrF++ that a cheaper recipe may lose."""
_CHEAPER = 2 / 3
_FAILURES_SHOWN = 3
_NEW_INSTRUCTION = "a new instruction"


def improve_recipe(knowledge: Knowledge) -> Improvement:
    references = References.of(knowledge)
    return Improvement(references.shortage) if references.shortage else _Round(knowledge, references).run()


class _Round:
    def __init__(self, knowledge: Knowledge, references: References) -> None:
        workspace = knowledge.workspace
        self._knowledge, self._references, self._measure = knowledge, references, references.measure
        self._settings = workspace.settings
        self._track = workspace.track(Method.BEST, knowledge.reverse)
        self._history = workspace.record.history
        self._past = self._history.proposals(self._track)
        self._bad_cases = self._history.unused_bad_cases(self._track)
        self._current = recipe_for(knowledge, Method.BEST)
        self._state = fingerprint(knowledge.state, self._settings.of_rounds())
        is_quiet = not self._bad_cases and self._past and self._past[-1].evidence.get("state") == self._state
        self._last_if_quiet = self._past[-1] if is_quiet else None
        self._turn = len(self._past)
        self._heat = references.heat(self._turn, self._settings.held_out_pairs)
        self._ground = ProvingGround(knowledge, [*references.racing, *references.proving])
        self._changes: dict[Recipe, str] = {}
        self._trials: dict[Recipe, Trial] = {}

    def run(self) -> Improvement:
        if self._last_if_quiet and not self._last_if_quiet.version:
            return Improvement("There are no new pairs or bad cases since the last round; nothing changed.")
        challengers = self._challengers()
        winner = race(challengers, self._lead, len(self._heat))
        if winner is None:
            summary = f"Nothing changed: none of {len(challengers)} recipes got ahead."
            return self._conclude(
                summary if challengers else "Nothing changed: there was nothing new to try."
            )
        proving = self._references.proving
        proof = prove(
            lambda count: self._gains(winner, proving[:count]),
            len(proving),
            attempts(self._past),
            self._needed(winner),
            100.0 if self._measure is Measure.ACCEPTANCE else CHRF_SWING,
        )
        return self._conclude(self._verdict(winner, proof), winner, proof)

    def _challengers(self) -> list[Recipe]:
        self._changes = dict.fromkeys(self._new_instructions(), _NEW_INSTRUCTION)
        # The judge is too blunt to choose among ways to use the pool.
        if self._settings.search == "recipe" and self._measure is not Measure.ACCEPTANCE:
            others = contenders(self._knowledge, self._current, self._turn)
            last = self._last_if_quiet.evidence if self._last_if_quiet else {}
            # If only the instruction is new, those that got nowhere a moment ago need not run again.
            if last.get("change") == _NEW_INSTRUCTION:
                others = {recipe: change for recipe, change in others.items() if change in last["ahead"]}
            self._changes |= others
        undone = [each.replaces for each in self._past if "restores" in each.evidence]
        # The same test on the same pairs could only fail again, and spend more of the error rate.
        unproven = [
            each.recipe
            for each in self._past
            if each.was_tested and (each.replaces, each.evidence.get("state")) == (self._current, self._state)
        ]
        barred = {self._current, *undone, *unproven}
        return [each for each in self._changes if each not in barred and self._may_win(each)]

    def _may_win(self, recipe: Recipe) -> bool:
        """Agreement with a teacher may choose among ways to use the pool, but never gives up any of it."""
        if self._measure is not Measure.AGREEMENT or self._changes[recipe] == _NEW_INSTRUCTION:
            return True
        return recipe.calls_model and recipe.shots >= max(self._current.shots, 1)

    def _new_instructions(self) -> list[Recipe]:
        if self._settings.recipe.instruction or not self._current.calls_model:
            return []
        if self._settings.proposer != "writer" and self._measure is not Measure.ACCEPTANCE:
            return dspy_proposals(self._knowledge, self._ground, self._current, self._references.racing)
        # The race needs these translations anyway, and their faults are the current recipe's own.
        sample = self._heat[: 2 * FIRST_HEAT]
        found = [each.bad_case for each in self._ground.translations(self._current, sample) if each.bad_case]
        self._bad_cases = [*self._bad_cases, *found]
        if not self._bad_cases:
            return []
        return rewrites(
            self._knowledge, self._ground, self._current, self._tried_before(sample), self._bad_cases
        )

    def _tried_before(self, sample: Sequence[Pair]) -> list[PastInstruction]:
        failed = [each.recipe.instruction for each in self._past if not each.version]
        failed = [each for each in dict.fromkeys(failed) if each != self._current.instruction]
        has_references = self._measure is not Measure.ACCEPTANCE
        current = self._ground.scored(self._current, sample if has_references else ())
        return [*map(PastInstruction, failed[-_FAILURES_SHOWN:]), current]

    def _lead(self, recipe: Recipe, count: int) -> Gains:
        return self._gains(recipe, self._heat[:count]) - self._needed(recipe)

    def _gains(self, recipe: Recipe, pairs: Sequence[Pair]) -> Gains:
        gains = self._ground.gains(recipe, self._current, pairs, self._measure)
        has_references = self._measure is not Measure.ACCEPTANCE
        chrf = float(np.nanmean(self._ground.scores(recipe, pairs))) if has_references else None
        self._trials[recipe] = Trial(self._changes[recipe], recipe, len(pairs), chrf, float(gains.mean()))
        return gains

    def _needed(self, recipe: Recipe) -> float:
        """A far dearer recipe must win by what a far cheaper one may lose, or the two would alternate."""
        if self._measure is Measure.ACCEPTANCE or self._changes[recipe] == _NEW_INSTRUCTION:
            return 0.0
        own, rival = map(self._tokens, (recipe, self._current))
        return -TOLERANCE if own < _CHEAPER * rival else TOLERANCE if rival < _CHEAPER * own else 0.0

    def _tokens(self, recipe: Recipe) -> float:
        return self._ground.tokens(recipe, self._heat[:FIRST_HEAT])

    def _verdict(self, winner: Recipe, proof: Proof) -> str:
        change = self._changes[winner]
        outcome = f"Promoted {change}" if proof.holds else f"Nothing changed: {change} is unproven"
        if proof.holds and proof.lower_bound <= 0:
            now, before = map(self._tokens, (winner, self._current))
            outcome += f" as cheaper ({now:,.0f} tokens a sentence for {before:,.0f})"
        return f"{outcome}, at {gain_in_words(asdict(proof) | {'measure': self._measure})}."

    def _conclude(
        self, summary: str, winner: Recipe | None = None, proof: Proof | None = None
    ) -> Improvement:
        evidence: dict[str, Any] = {"measure": self._measure.value, "raced": len(self._trials)}
        trials = self._trials.values()
        evidence["ahead"] = [each.change for each in trials if (each.gain or 0) > self._needed(each.recipe)]
        if winner and proof:
            evidence |= {"change": self._changes[winner], **asdict(proof)}
            if proof.holds:
                evidence["promotion"] = "better" if proof.lower_bound > 0 else "cheaper"
        evidence |= {"trusted_pairs": len(self._knowledge.pool.trusted.pairs), "state": self._state}
        promoted = winner if proof and proof.holds else None
        improvement = Improvement(summary, promoted, tuple(trials), evidence, self._ground.usage)
        rewritten = (each for each, change in self._changes.items() if change == _NEW_INSTRUCTION)
        considered = winner or next(rewritten, self._current)
        return conclude(
            self._knowledge.workspace, self._track, improvement, self._current, considered, self._bad_cases
        )
