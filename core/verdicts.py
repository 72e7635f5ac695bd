"""What the judge says of a translation."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    """A fault that the judge can name."""

    EMPTY = "empty"
    TOO_SHORT = "too-short"
    TOO_LONG = "too-long"
    LOW_PERPLEXITY = "low-perplexity"
    HIGH_PERPLEXITY = "high-perplexity"
    LOOP = "loop"
    WRONG_LANGUAGE = "wrong-language"
    REFUSAL = "refusal"
    OMISSION = "omission"
    ADDITION = "addition"
    NUMBERS = "numbers"
    CUT_OFF = "cut-off"


HARD_FAILURES = frozenset({Reason.EMPTY, Reason.LOOP, Reason.WRONG_LANGUAGE, Reason.REFUSAL, Reason.CUT_OFF})
"""Faults that leave no usable translation. Only these let the draft replace a model's output."""


@dataclass(frozen=True, slots=True)
class Verdict:
    score: float
    """From 0 to 1; higher is better."""
    reasons: tuple[Reason, ...] = ()
    fitted: bool = True
    """False when the project had too few trusted pairs to fit the judge, so only gross faults were sought."""

    @property
    def accepted(self) -> bool:
        return not self.reasons

    @property
    def hard_failure(self) -> bool:
        return not HARD_FAILURES.isdisjoint(self.reasons)
