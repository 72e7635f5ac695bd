"""The optimizer of `best`: a recipe is promoted only when held-out pairs prove it better."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from ..agents.instruction_writer import InstructionWriter
from ..agents.proof import Gains, prove, race
from ..core.metrics import bleu, chrf
from ..core.pairs import Origin, Pair
from ..core.recipes import Aid, Method, Recipe, Retrieval
from ..core.segments import fingerprint
from ..prompts import PastInstruction
from .improvement import Improvement, Trial, conclude
from .knowledge import Knowledge
from .methods import PAPER_SHOTS, pinned, recipe_for, starting_recipe
from .proving_ground import MOST_HELD_OUT, ProvingGround, measure_name

MIN_REFERENCES = 120
_MOST_PROOF_PAIRS = 200
_RACING_ONE_IN = 4


def improve_recipe(knowledge: Knowledge) -> Improvement:
    workspace = knowledge.workspace
    history, track = workspace.record.history, workspace.track(Method.BEST, knowledge.reverse)
    references = _references(knowledge)
    if len(references) < MIN_REFERENCES:
        return Improvement(
            f"A proof needs {MIN_REFERENCES} pairs from people or from another model,"
            f" and there are {len(references)}; nothing changed."
        )
    racing, proving = _split(references, workspace.settings.held_out_pairs)
    ground = ProvingGround(knowledge, [*racing, *proving])
    current, bad_cases = recipe_for(knowledge, Method.BEST), history.unused_bad_cases(track)
    changes = _other_recipes(knowledge, current)
    if bad_cases and current.calls_model and not workspace.settings.recipe.instruction:
        outputs, targets = ground.outputs(current, racing), [pair.target for pair in racing]
        scores = bleu(outputs, targets, knowledge.languages.target).value, chrf(outputs, targets).value
        writer = InstructionWriter(workspace.roles.optimizer, knowledge.languages)
        written = writer(history=[PastInstruction(current.instruction, *scores)], bad_cases=bad_cases)
        ground.usage += written.usage
        changes[replace(current, instruction=written.instruction or current.instruction)] = (
            "a new instruction"
        )
    # Agreement with a teacher may choose among ways to use the pool, but never give the pool up.
    keeps_pool = any(pair.origin is not Origin.HUMAN for pair in (*racing, *proving))
    challengers = [each for each in changes if each != current and (each.shots or not keeps_pool)]
    trials: dict[Recipe, Trial] = {}

    def gains(recipe: Recipe, pairs: Sequence[Pair]) -> Gains:
        targets = [pair.target for pair in pairs]
        own, rival = (chrf(ground.outputs(each, pairs), targets) for each in (recipe, current))
        trials[recipe] = Trial(changes[recipe], recipe, len(pairs), own.value)
        return own.by_sentence() - rival.by_sentence()

    winner = race(challengers, lambda recipe, count: gains(recipe, racing[:count]), len(racing))
    if winner is None:
        summary = f"Nothing changed: none of {len(challengers)} recipes got ahead on {len(racing)} pairs."
        return conclude(
            workspace,
            track,
            Improvement(summary, None, tuple(trials.values()), {}, ground.usage),
            current,
            bad_cases,
        )

    proof = prove(
        gains(winner, proving), sum("lower_bound" in each.evidence for each in history.proposals(track))
    )
    measure = measure_name(proving)
    finding = (
        f"{proof.gain:+.1f} {measure} (at least {proof.lower_bound:+.1f}) on {proof.pairs} held-out pairs"
    )
    improvement = Improvement(
        f"Promoted {changes[winner]}: {finding}."
        if proof.holds
        else f"Nothing changed: {changes[winner]} is unproven, at {finding}.",
        winner if proof.holds else None,
        tuple(trials.values()),
        {"change": changes[winner], "measure": measure, **asdict(proof)},
        ground.usage,
    )
    return conclude(workspace, track, improvement, winner, bad_cases)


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
