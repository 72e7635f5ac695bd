"""Which pairs a round of improvement is measured on, and what a score against them means."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ..core.near_copies import near_copies, outline
from ..core.pairs import Origin, Pair
from ..core.segments import fingerprint
from .knowledge import Knowledge

MIN_REFERENCES = 64
MOST_PROOF_PAIRS = 256
_MOST_RACING_PAIRS = 256
_RACING_ONE_IN = 4


class Measure(StrEnum):
    CHRF = "chrF++"
    AGREEMENT = "chrF++ agreement with the teacher"
    ACCEPTANCE = "points of acceptance by the judge"
    """For pairs that the translator wrote itself: against those, its zero-shot would win every race."""

    @classmethod
    def against(cls, pairs: Sequence[Pair]) -> "Measure":
        return cls.CHRF if all(pair.origin is Origin.HUMAN for pair in pairs) else cls.AGREEMENT


@dataclass(frozen=True)
class References:
    """A source always falls on the same side, so no pair that chose a challenger can later prove one."""

    measure: Measure
    count: int
    """Of all that could serve."""
    racing: list[Pair]
    proving: list[Pair]

    @classmethod
    def of(cls, knowledge: Knowledge) -> "References":
        workspace = knowledge.workspace
        measure, pairs = _best_kind(knowledge)
        racing = [pair for pair in pairs if _is_for_racing(pair)][:_MOST_RACING_PAIRS]
        proving = [pair for pair in pairs if not _is_for_racing(pair)][: 2 * MOST_PROOF_PAIRS]
        # A corrected bad case is a human pair, but it has already helped to write an instruction.
        seen = [pair.source for pair in racing] + workspace.record.history.bad_sources(knowledge.reverse)
        spoiled = near_copies([pair.source for pair in proving], seen) if seen else [False] * len(proving)
        proving = [pair for pair, is_seen in zip(proving, spoiled, strict=True) if not is_seen]
        return cls(measure, len(pairs), racing, proving[:MOST_PROOF_PAIRS])

    @property
    def shortage(self) -> str | None:
        """Why these cannot prove anything, if so."""
        if self.count < MIN_REFERENCES:
            return (
                f"A proof needs {MIN_REFERENCES} trusted pairs, and there are {self.count}; nothing changed."
            )
        if not self.racing or len(self.proving) < MIN_REFERENCES // 4:
            return "Too few of the trusted pairs are unlike the bad cases and each other; nothing changed."
        return None

    def heat(self, turn: int, size: int) -> list[Pair]:
        """The racing pairs of one round. They take turns, so that no recipe loses for ever on a few."""
        start = turn * size % len(self.racing)
        return (self.racing[start:] + self.racing[:start])[:size]


def _best_kind(knowledge: Knowledge) -> tuple[Measure, list[Pair]]:
    """Human pairs where there are enough, then another model's, and last the translator's own."""
    distinct: dict[str, Pair] = {}
    for pair in knowledge.pool.trusted.shuffled:
        distinct.setdefault(outline(pair.source), pair)
    trusted = list(distinct.values())
    human = [pair for pair in trusted if pair.origin is Origin.HUMAN]
    others = [pair for pair in trusted if pair.model != knowledge.workspace.settings.model]
    for pairs in (human, others):
        if len(pairs) >= MIN_REFERENCES:
            return Measure.against(pairs), pairs
    return Measure.ACCEPTANCE, trusted


def _is_for_racing(pair: Pair) -> bool:
    return int(fingerprint(outline(pair.source)), 16) % _RACING_ONE_IN == 0
