"""Held-out pairs on which recipes are measured."""

from collections.abc import Sequence
from functools import cached_property

from ..core.chat import Usage
from ..core.errors import ModelUnavailableError
from ..core.metrics import bleu, chrf
from ..core.near_copies import near_copies
from ..core.pairs import Origin, Pair
from ..core.progress import batches
from ..core.recipes import Recipe
from ..prompts import PastInstruction
from ..stores.pool import Pool
from .knowledge import Knowledge
from .pipeline import Pipeline

MOST_HELD_OUT = 0.25
"""Of the trusted pairs. Past this, a recipe would be measured with a much poorer pool than it runs with."""


def leaking_pairs(pool: Pool, sources: Sequence[str], references: Sequence[str]) -> set[int]:
    """The ids of the pairs that hold a test sentence or its reference, or a near copy of one."""
    pairs = list(pool.pairs.values())
    by_source = near_copies([pair.source for pair in pairs], sources)
    by_target = near_copies([pair.target for pair in pairs], references)
    return {pair.id for pair, *leaks in zip(pairs, by_source, by_target, strict=True) if any(leaks)}


def measure_name(pairs: Sequence[Pair]) -> str:
    is_human = all(pair.origin is Origin.HUMAN for pair in pairs)
    return "chrF++" if is_human else "chrF++ agreement with the teacher"


class ProvingGround:
    """The held-out pairs and their near copies reach no retrieval, lexicon, draft or judge."""

    def __init__(self, knowledge: Knowledge, held_out: Sequence[Pair]) -> None:
        self._knowledge = knowledge
        self._held_out = held_out
        self.usage = Usage()

    @cached_property
    def _blind(self) -> Knowledge:
        sources = [pair.source for pair in self._held_out]
        references = [pair.target for pair in self._held_out]
        return self._knowledge.without(leaking_pairs(self._knowledge.pool, sources, references))

    def scored(self, recipe: Recipe, pairs: Sequence[Pair]) -> PastInstruction:
        """The recipe's instruction as the writer is shown it; without scores if there are no pairs."""
        if not pairs:
            return PastInstruction(recipe.instruction)
        outputs, references = self.outputs(recipe, pairs), [pair.target for pair in pairs]
        scores = bleu(outputs, references, self._knowledge.languages.target), chrf(outputs, references)
        return PastInstruction(recipe.instruction, *(each.value for each in scores))

    def outputs(self, recipe: Recipe, pairs: Sequence[Pair]) -> list[str]:
        """The recipe's translations. They are kept until a model or the trusted pairs change."""
        workspace = self._knowledge.workspace
        settings = workspace.settings
        models = [
            workspace.roles.identity(name)
            for name in (settings.model, settings.scorer, settings.draft_model)
            if name
        ]
        pool = self._blind.pool.trusted.digest, workspace.record.pairs.monolingual_state()
        scope = "held-out", models, settings.embedder, settings.seed, settings.max_tokens, pool, recipe
        outages: list[str] = []

        def translate(sources: Sequence[str]) -> list[str | None]:
            pipeline = Pipeline(self._blind, recipe, judged=False)
            parts = batches("Testing a recipe", len(sources))
            translations = [each for part in parts for each in pipeline.run(sources[part])]
            self.usage = sum((each.usage for each in translations), self.usage)
            outages.extend(str(each.error) for each in translations if each.unanswered)
            return [None if each.unanswered else each.scored_text for each in translations]

        outputs = workspace.memo.each(scope, [pair.source for pair in pairs], translate)
        if outages:
            raise ModelUnavailableError(outages[0])
        return outputs
