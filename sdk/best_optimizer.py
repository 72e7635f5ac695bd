"""The optimizer of `best`: a recipe is promoted only when held-out pairs prove it better."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from ..agents.instruction_writer import InstructionWriter
from ..agents.proof import Gains, prove, race
from ..core.metrics import chrf
from ..core.pairs import Origin, Pair
from ..core.recipes import Aid, Method, Recipe, Retrieval
from ..core.segments import fingerprint
from .improvement import Improvement, Trial, conclude
from .knowledge import Knowledge
from .methods import PAPER_SHOTS, pinned, recipe_for, starting_recipe
from .proving_ground import MOST_HELD_OUT, ProvingGround, measure_name

MIN_REFERENCES = 120
_MOST_PROOF_PAIRS = 200
_RACING_ONE_IN = 4


def improve_recipe(knowledge: Knowledge) -> Improvement:
    references = _references(knowledge)
    if len(references) < MIN_REFERENCES:
        return Improvement(
            f"A proof needs {MIN_REFERENCES} pairs from people or from another model,"
            f" and there are {len(references)}; nothing changed."
        )
    return _Round(knowledge, *_split(references, knowledge.workspace.settings.held_out_pairs)).run()


class _Round:
    def __init__(self, knowledge: Knowledge, racing: Sequence[Pair], proving: Sequence[Pair]) -> None:
        self._knowledge = knowledge
        self._racing, self._proving = racing, proving
        self._history = knowledge.workspace.record.history
        self._track = knowledge.workspace.track(Method.BEST, knowledge.reverse)
        self._bad_cases = self._history.unused_bad_cases(self._track)
        self._ground = ProvingGround(knowledge, [*racing, *proving])
        self._current = recipe_for(knowledge, Method.BEST)
        self._changes = _other_recipes(knowledge, self._current)
        self._trials: dict[Recipe, Trial] = {}

    def run(self) -> Improvement:
        challengers = self._challengers()
        winner = race(challengers, lambda recipe, n: self._gains(recipe, self._racing[:n]), len(self._racing))
        if winner is None:
            return self._conclude(
                f"Nothing changed: none of {len(challengers)} recipes got ahead.", self._current, {}
            )
        attempts = sum("lower_bound" in each.evidence for each in self._history.proposals(self._track))
        proof = prove(self._gains(winner, self._proving), attempts)
        change, measure = self._changes[winner], measure_name(self._proving)
        outcome = f"Promoted {change}" if proof.holds else f"Nothing changed: {change} is unproven"
        gain = f"{proof.gain:+.1f} {measure} (at least {proof.lower_bound:+.1f})"
        summary = f"{outcome}, at {gain} on {proof.pairs} held-out pairs."
        return self._conclude(
            summary, winner, {"change": change, "measure": measure, **asdict(proof)}, proof.holds
        )

    def _challengers(self) -> list[Recipe]:
        is_fixed = self._knowledge.workspace.settings.recipe.instruction
        if (
            self._bad_cases
            and self._current.calls_model
            and not is_fixed
            and (instruction := self._rewrite())
        ):
            self._changes[replace(self._current, instruction=instruction)] = "a new instruction"
        # Agreement with a teacher may choose among ways to use the pool, but never give the pool up.
        by_people = all(pair.origin is Origin.HUMAN for pair in (*self._racing, *self._proving))
        return [each for each in self._changes if each != self._current and (each.shots or by_people)]

    def _rewrite(self) -> str:
        writer = InstructionWriter(self._knowledge.workspace.roles.optimizer, self._knowledge.languages)
        written = writer(
            history=[self._ground.scored(self._current, self._racing)], bad_cases=self._bad_cases
        )
        self._ground.usage += written.usage
        return str(written.instruction)

    def _gains(self, recipe: Recipe, pairs: Sequence[Pair]) -> Gains:
        targets = [pair.target for pair in pairs]
        own, rival = (chrf(self._ground.outputs(each, pairs), targets) for each in (recipe, self._current))
        self._trials[recipe] = Trial(self._changes[recipe], recipe, len(pairs), own.value)
        return own.by_sentence() - rival.by_sentence()

    def _conclude(
        self, summary: str, recipe: Recipe, evidence: dict[str, Any], proven: bool = False
    ) -> Improvement:
        tried = tuple(self._trials.values())
        improvement = Improvement(summary, recipe if proven else None, tried, evidence, self._ground.usage)
        return conclude(self._knowledge.workspace, self._track, improvement, recipe, self._bad_cases)


def _references(knowledge: Knowledge) -> list[Pair]:
    """Human pairs where there are enough. A model's own outputs prove nothing about it."""
    trusted = knowledge.pool.trusted.shuffled
    human = [pair for pair in trusted if pair.origin is Origin.HUMAN]
    others = [pair for pair in trusted if pair.model != knowledge.workspace.settings.model]
    return list({pair.source: pair for pair in (human if len(human) >= MIN_REFERENCES else others)}.values())


def _split(references: Sequence[Pair], racing_size: int) -> tuple[list[Pair], list[Pair]]:
    """A source always falls on the same side, so no pair that chose a challenger can later prove one."""
    room = int(MOST_HELD_OUT * len(references))
    racing = [pair for pair in references if int(fingerprint(pair.source), 16) % _RACING_ONE_IN == 0]
    proving = [pair for pair in references if int(fingerprint(pair.source), 16) % _RACING_ONE_IN != 0]
    racing = racing[: min(racing_size, room // 3)]
    return racing, proving[: min(_MOST_PROOF_PAIRS, room - len(racing))]


def _other_recipes(knowledge: Knowledge, current: Recipe) -> dict[Recipe, str]:
    """The standing contenders, each with what sets it apart."""
    plain = replace(current, aid=Aid.NONE, calls_model=True, repair=True, anchor=0.0, latitude=1.0)
    retrieved = replace(plain, shots=PAPER_SHOTS, retrieval=Retrieval.MIXED)
    contenders = {
        "the starting recipe": starting_recipe(knowledge, Method.BEST),
        "the bare draft": replace(starting_recipe(knowledge, Method.DRAFT), instruction=plain.instruction),
        "zero-shot": replace(plain, shots=0, retrieval=Retrieval.RANDOM),
        "the paper's retrieval": replace(retrieved, retrieval=Retrieval.SIMILAR),
        "retrieved demonstrations": retrieved,
        "demonstrations with word hints": replace(retrieved, aid=Aid.HINTS),
        "demonstrations with drafts": replace(retrieved, aid=Aid.DRAFT),
    }
    return {pinned(knowledge, recipe): change for change, recipe in contenders.items()}
