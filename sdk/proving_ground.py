"""Held-out pairs on which recipes are measured."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..agents.proof import Gains
from ..core.chat import Usage
from ..core.errors import ModelUnavailableError
from ..core.metrics import bleu, chrf
from ..core.near_copies import near_copies
from ..core.pairs import Pair
from ..core.progress import batches
from ..core.recipes import Method, Recipe
from ..core.translations import Translation
from ..prompts import PastInstruction
from ..stores.pool import Pool
from .knowledge import Knowledge
from .pipeline import Pipeline
from .references import Measure
from .remembered import RememberedModel
from .spending import Account

MOST_HELD_OUT = 0.25
"""Of the trusted pairs, at once. Past this, a recipe is measured with a much poorer pool than its own."""
_MOST_UNANSWERED = 0.1


def leaking_pairs(pool: Pool, sources: Sequence[str], references: Sequence[str]) -> set[int]:
    """The ids of the pairs that hold a test sentence or its reference, or a near copy of one."""
    pairs = list(pool.pairs.values())
    by_source = near_copies([pair.source for pair in pairs], sources)
    by_target = near_copies([pair.target for pair in pairs], references)
    return {pair.id for pair, *leaks in zip(pairs, by_source, by_target, strict=True) if any(leaks)}


class ProvingGround:
    """The held-out pairs come in folds, so that a small project can test on all of its pairs.

    A fold and its near copies reach no retrieval, lexicon, draft or judge that translates it.
    """

    def __init__(self, knowledge: Knowledge, held_out: Sequence[Pair], method: Method = Method.BEST) -> None:
        workspace = knowledge.workspace
        account = Account(workspace.record, "improve", workspace.track(method, knowledge.reverse))
        settings = workspace.settings
        self.student = RememberedModel(workspace, settings.model, account)
        self.writer = RememberedModel(workspace, settings.optimizer or settings.model, account)
        self._knowledge = knowledge
        size = max(int(MOST_HELD_OUT * len(knowledge.pool.trusted.pairs)), 1)
        self._fold_of = {pair.id: position // size for position, pair in enumerate(held_out)}
        self._blind = cache(lambda fold: self.blind_to(held_out[fold * size :][:size]))
        self._done: dict[Recipe, dict[Pair, Translation]] = {}

    @property
    def usage(self) -> Usage:
        """What was paid; replies that earlier rounds left cost nothing."""
        return self.student.paid + self.writer.paid

    def blind_to(self, pairs: Sequence[Pair]) -> Knowledge:
        sources, references = [pair.source for pair in pairs], [pair.target for pair in pairs]
        return self._knowledge.without(leaking_pairs(self._knowledge.pool, sources, references))

    def translations(self, recipe: Recipe, pairs: Sequence[Pair]) -> list[Translation]:
        """A pair is known by its id, so its source may be altered. An outage decides nothing: it raises."""
        done = self._done.setdefault(recipe, {})
        for fold in sorted({self._fold_of[pair.id] for pair in pairs if pair not in done}):
            todo = [pair for pair in pairs if pair not in done and self._fold_of[pair.id] == fold]
            pipeline = Pipeline(self._blind(fold), recipe, judged=recipe.evidence, model=self.student)
            for part in batches("Testing a recipe", len(todo)):
                done.update(zip(todo[part], pipeline.run([p.source for p in todo[part]]), strict=True))
        translations = [done[pair] for pair in pairs]
        errors = [str(each.error) for each in translations if each.unanswered]
        # A server may refuse one sentence for good, and that must not end all improvement.
        if len(errors) > min(math.ceil(_MOST_UNANSWERED * len(pairs)), len(pairs) - 1):
            raise ModelUnavailableError(errors[0])
        return translations

    def scores(self, recipe: Recipe, pairs: Sequence[Pair], measure: Measure = Measure.CHRF) -> Gains:
        """From 0 to 100 for each pair, and NaN where there was no reply."""
        translations = self.translations(recipe, pairs)
        if measure is Measure.ACCEPTANCE:
            scores = np.array([100.0 * (each.bad_case is None) for each in translations])
        else:
            scores = chrf(
                [each.scored_text for each in translations], [p.target for p in pairs]
            ).by_sentence()
        return np.where([each.unanswered for each in translations], np.nan, scores)

    def gains(
        self, recipe: Recipe, rival: Recipe, pairs: Sequence[Pair], measure: Measure = Measure.CHRF
    ) -> Gains:
        gains = self.scores(recipe, pairs, measure) - self.scores(rival, pairs, measure)
        return gains[~np.isnan(gains)]

    def tokens(self, recipe: Recipe, pairs: Sequence[Pair]) -> float:
        """What the recipe spends on a sentence."""
        return sum(each.usage.tokens for each in self.translations(recipe, pairs)) / len(pairs)

    def scored(self, recipe: Recipe, pairs: Sequence[Pair]) -> PastInstruction:
        """The recipe's instruction as the writer is shown it; without scores if there are no pairs."""
        if not pairs:
            return PastInstruction(recipe.instruction)
        outputs = [each.scored_text for each in self.translations(recipe, pairs)]
        references = [pair.target for pair in pairs]
        scores = bleu(outputs, references, self._knowledge.languages.target), chrf(outputs, references)
        return PastInstruction(recipe.instruction, *(each.value for each in scores))
