"""The DAIL paper's optimizer: every rewrite is adopted, whatever it scores (section 3.1)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ..agents.instruction_writer import InstructionWriter
from ..core.chat import Usage
from ..core.errors import ModelUnavailableError
from ..core.metrics import bleu, chrf
from ..core.recipes import Method, Recipe
from ..prompts import PastInstruction
from .held_out import are_human, leaking_pairs, reference_pairs, scored_text
from .improvement import Improvement, Trial
from .knowledge import Knowledge
from .methods import recipe_for, starting_recipe
from .pipeline import Pipeline

_HISTORY_SHOWN = 8


def rewrite_instruction(knowledge: Knowledge) -> Improvement:
    workspace = knowledge.workspace
    history, track = workspace.record.history, workspace.track(Method.DAIL, knowledge.reverse)
    bad_cases = history.unused_bad_cases(track)
    if not bad_cases:
        return Improvement("There are no new bad cases to learn from; nothing changed.")
    writer = InstructionWriter(workspace.roles.optimizer, knowledge.languages)
    current = recipe_for(knowledge, Method.DAIL)
    recipes = [
        starting_recipe(knowledge, Method.DAIL),
        *(each.recipe for each in history.proposals(track) if each.version),
    ]
    scorer = _Scorer(knowledge)
    past = [scorer.score(recipe) for recipe in recipes[-_HISTORY_SHOWN:]]
    written = writer(history=past, bad_cases=bad_cases)
    adopted = written.instruction not in ("", current.instruction)
    candidate = replace(current, instruction=written.instruction)
    after = scorer.score(candidate) if adopted else past[-1]
    usage = scorer.usage + written.usage

    measure = "chrF++" if are_human(scorer.pairs) else "agreement with the teacher (chrF++)"
    evidence = {
        "measure": measure,
        "pairs": len(scorer.pairs),
        "before": past[-1].chrf,
        "after": after.chrf,
        "bleu": after.bleu,
    }
    with workspace.record.database.transaction():
        proposal = history.propose(track, candidate, adopted, evidence, bad_cases)
        workspace.record.runs.note(workspace.record.runs.start("improve", track), usage)
    if not adopted:
        return Improvement("The model wrote no new instruction; nothing changed.", usage=usage)
    summary = f"Adopted instruction {proposal.version}, written from {len(bad_cases)} bad cases"
    if after.chrf is not None:
        change = f"went from {past[-1].chrf:.1f} to {after.chrf:.1f}"
        summary += f"; {measure} on {len(scorer.pairs)} held-out pairs {change}"
    trial = Trial("a new instruction", candidate, len(scorer.pairs), after.chrf)
    return Improvement(f"{summary}.", candidate, (trial,), evidence, usage)


class _Scorer:
    """Scores instructions on one set of held-out pairs. A score is kept until the model or pool changes."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self.pairs = reference_pairs(knowledge.pool, knowledge.workspace.settings.held_out_pairs)
        self._sources = [pair.source for pair in self.pairs]
        self._references = [pair.target for pair in self.pairs]
        self.usage = Usage()

    @cached_property
    def _blind(self) -> Knowledge:
        return self._knowledge.without(leaking_pairs(self._knowledge.pool, self._sources, self._references))

    def score(self, recipe: Recipe) -> PastInstruction:
        if not self.pairs:
            return PastInstruction(recipe.instruction)
        workspace = self._knowledge.workspace
        settings = workspace.settings
        trusted = self._knowledge.pool.trusted.digest, self._sources
        scope = (
            "score",
            workspace.roles.identity(settings.model),
            settings.embedder,
            settings.seed,
            trusted,
            recipe,
        )
        return PastInstruction(recipe.instruction, *workspace.memo.one(scope, lambda: self._measure(recipe)))

    def _measure(self, recipe: Recipe) -> Sequence[float]:
        translations = Pipeline(self._blind, recipe, judged=False).run(self._sources)
        self.usage = sum((each.usage for each in translations), self.usage)
        if outage := next((each.error for each in translations if each.unanswered), None):
            raise ModelUnavailableError(outage)
        outputs = list(map(scored_text, translations))
        return bleu(outputs, self._references, self._knowledge.languages.target).value, chrf(
            outputs, self._references
        ).value
