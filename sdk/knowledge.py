"""What a project knows at one moment, in one direction: its pool, and what is learned from that."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from ..agents.drafter import Drafter
from ..agents.judge import Calibration, Gates, Judge
from ..core.errors import ModelUnavailableError
from ..core.pairs import Side
from ..core.recipes import Recipe
from ..core.verdicts import Verdict
from ..stores.lexicon import FORMAT, Direction, Lexicon
from ..stores.pool import Pool, TrustedPairs

if TYPE_CHECKING:
    from .workspace import Workspace

_DRAFTS_KEPT = 1024


class Knowledge:
    def __init__(self, workspace: "Workspace", reverse: bool, pool: Pool, lessons: "_Lessons") -> None:
        self.workspace = workspace
        self.reverse = reverse
        self.languages = workspace.languages.turned(reverse)
        self.pool = pool
        self._lessons = lessons

    @classmethod
    def renewed(cls, workspace: "Workspace", reverse: bool, earlier: "Knowledge | None") -> "Knowledge":
        """The present state, keeping from an `earlier` one whatever still holds."""
        pool = workspace.pools.current(reverse)
        lessons = _Lessons(workspace, reverse, pool.trusted)
        return cls(
            workspace,
            reverse,
            pool,
            earlier._lessons if earlier and earlier._lessons.match(lessons) else lessons,
        )

    def without(self, ids: Collection[int]) -> "Knowledge":
        """As if the project had never had these pairs: they reach no retrieval, lexicon, draft or judge."""
        if not ids:
            return self
        pool = self.pool.without(ids)
        return Knowledge(
            self.workspace, self.reverse, pool, _PartialLessons(self.workspace, self.reverse, pool.trusted)
        )

    @property
    def state(self) -> object:
        """Changes with all that people and teachers have taught. It belongs in the key of a kept result."""
        return self.pool.trusted.digest, self.workspace.record.pairs.monolingual_state()

    @property
    def lexicon(self) -> Direction:
        return self._lessons.lexicon

    @property
    def drafter(self) -> Drafter:
        return self._lessons.drafter

    def draft(self, source: str) -> str:
        return self._lessons.draft(source)

    def prepare_judge(self, recipe: Recipe) -> Callable[[Sequence[tuple[str, str]]], list[Verdict]]:
        """The recipe's judge, fitted. A recipe that calls no model is judged without the perplexity gate."""
        perplexities = self._perplexities if recipe.calls_model else _unscored
        lessons = self._lessons
        gates = lessons.gates if recipe.calls_model else lessons.length_gate
        judge = (
            Judge(gates, lessons.calibration, lessons.lexicon, lessons.draft) if recipe.evidence else gates
        )
        return lambda candidates: judge.judge(candidates, perplexities)

    def _perplexities(self, texts: Sequence[str]) -> list[float]:
        """An outage of the scorer opens its gate for a batch, rather than lose replies that are paid for."""
        try:
            return self.workspace.roles.perplexities(texts)
        except ModelUnavailableError:
            return _unscored(texts)

    def judge(self, candidates: Sequence[tuple[str, str]], recipe: Recipe) -> list[Verdict]:
        return self.prepare_judge(recipe)(candidates) if candidates else []


class _Lessons:
    """All that trusted pairs teach. Each part is worked out, or read from disk, when first needed."""

    def __init__(self, workspace: "Workspace", reverse: bool, trusted: TrustedPairs) -> None:
        self._workspace = workspace
        self._reverse = reverse
        self._trusted = trusted
        self._text_state = workspace.record.pairs.monolingual_state()

    def match(self, other: "_Lessons") -> bool:
        return self._trusted is other._trusted and self._text_state == other._text_state

    @cached_property
    def lexicon(self) -> Direction:
        return self._workspace.lexicons.current().direction(self._reverse)

    @cached_property
    def drafter(self) -> Drafter:
        return Drafter(self.lexicon)

    @cached_property
    def draft(self) -> Callable[[str], str]:
        """The prompt and the judge both want a segment's draft."""
        return lru_cache(_DRAFTS_KEPT)(self.drafter.draft)

    @cached_property
    def calibration(self) -> Calibration:
        lexicons = self._workspace.lexicons
        lexicons.current()
        return self._calibration_for(lexicons.learned_at)

    def _calibration_for(self, state: object) -> Calibration:
        scope = "calibration", Calibration.FORMAT, FORMAT, self._reverse, state
        fitted = self._workspace.memo.one(scope, lambda: Calibration.fit(self._trusted.pairs).to_json())
        return Calibration.from_json(fitted)

    @cached_property
    def gates(self) -> Gates:
        return Gates.fit(self._trusted.pairs, self._workspace.roles.perplexities)

    @cached_property
    def length_gate(self) -> Gates:
        return Gates(self._trusted.length_ratio, None)


class _PartialLessons(_Lessons):
    """Lessons from a part of the pool, which cannot use what the project has saved."""

    @cached_property
    def lexicon(self) -> Direction:
        pairs = [pair.reversed() for pair in self._trusted.pairs] if self._reverse else self._trusted.pairs
        table = self._workspace.record.pairs
        return Lexicon.learn(pairs, {side: table.monolingual(side) for side in Side}).direction(self._reverse)

    @cached_property
    def calibration(self) -> Calibration:
        return self._calibration_for(self._trusted.digest)


def _unscored(texts: Sequence[str]) -> list[float]:
    return [math.nan] * len(texts)
