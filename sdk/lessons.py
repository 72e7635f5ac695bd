"""What is learned from a project's trusted pairs: the lexicon, the drafter and the judge's fit."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from ..agents.drafter import Drafter
from ..agents.judge import Calibration, Gates
from ..agents.judge.gates import PERPLEXITY_SAMPLE, PerplexityRatio, sampling_order
from ..core.pairs import Side
from ..stores.lexicon import FORMAT, Direction, Lexicon
from ..stores.term_index import TermIndex
from ..stores.trusted_pairs import TrustedPairs

if TYPE_CHECKING:
    from .workspace import Workspace

_DRAFTS_KEPT = 1024


class Lessons:
    """All that trusted pairs teach. Each part is worked out, or read from disk, when first needed."""

    def __init__(self, workspace: "Workspace", reverse: bool, trusted: TrustedPairs) -> None:
        self._workspace = workspace
        self._reverse = reverse
        self._trusted = trusted
        self._text_state = workspace.record.pairs.monolingual_state()
        self.hidden_text = frozenset[str]()

    def match(self, other: "Lessons") -> bool:
        return self._trusted is other._trusted and self._text_state == other._text_state

    def monolingual(self, side: Side) -> list[str]:
        """`side` is as the project stores it."""
        return [
            text for text in self._workspace.record.pairs.monolingual(side) if text not in self.hidden_text
        ]

    @cached_property
    def lexicon(self) -> Direction:
        return self._workspace.lexicons.current().direction(self._reverse)

    @cached_property
    def drafter(self) -> Drafter:
        return Drafter(self.lexicon)

    @cached_property
    def draft(self) -> Callable[[str, TermIndex], str]:
        """The prompt and the judge both want a segment's draft."""
        return lru_cache(_DRAFTS_KEPT)(lambda source, glossary: self.drafter.draft(source, (), glossary))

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
        sample = self._trusted.in_order(sampling_order)[:PERPLEXITY_SAMPLE]
        return Gates(
            self._trusted.length_ratio, PerplexityRatio.fit(sample, self._workspace.roles.perplexities)
        )

    @cached_property
    def length_gate(self) -> Gates:
        return Gates(self._trusted.length_ratio, None)


class PartialLessons(Lessons):
    """Lessons from a part of the pool, which cannot use what the project has saved."""

    def __init__(
        self, workspace: "Workspace", reverse: bool, trusted: TrustedPairs, hidden_text: frozenset[str]
    ) -> None:
        super().__init__(workspace, reverse, trusted)
        self.hidden_text = hidden_text

    @cached_property
    def lexicon(self) -> Direction:
        pairs = [pair.reversed() for pair in self._trusted.pairs] if self._reverse else self._trusted.pairs
        return Lexicon.learn(pairs, {side: self.monolingual(side) for side in Side}).direction(self._reverse)

    @cached_property
    def calibration(self) -> Calibration:
        return self._calibration_for(self._trusted.digest)
