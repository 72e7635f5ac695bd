"""What the pipeline gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from .chat import Usage
from .verdicts import Reason, Verdict


class Via(StrEnum):
    """Where a translation's text came from."""

    MODEL = "model"
    REPAIR = "repair"
    """The model's second try."""
    MEMORY = "memory"
    """A stored human translation."""
    DRAFT = "draft"
    GIVEN = "given"
    """The caller, who asked only for a verdict."""


@dataclass(frozen=True, slots=True)
class BadCase:
    """An output that the judge rejected."""

    source: str
    output: str
    reasons: tuple[Reason, ...]
    id: int = 0


@dataclass(frozen=True, slots=True)
class Translation:
    source: str
    target: str
    """Empty when the segment failed."""
    verdict: Verdict | None = None
    via: Via = Via.MODEL
    error: str | None = None
    bad_case: BadCase | None = None
    """The model's first output, if that was rejected."""
    usage: Usage = field(default_factory=Usage)
    reverse: bool = False
    model: str | None = None

    @property
    def score(self) -> float | None:
        return self.verdict.score if self.verdict else None

    @property
    def reasons(self) -> tuple[Reason, ...]:
        return self.verdict.reasons if self.verdict else ()

    @property
    def accepted(self) -> bool:
        return self.error is None and not self.reasons

    @property
    def unanswered(self) -> bool:
        """It failed for want of a reply, which says nothing about the recipe."""
        return self.error is not None and self.verdict is None

    @property
    def scored_text(self) -> str:
        """A reply that was too broken to hand on is still scored for what it got right."""
        return self.target or (self.bad_case.output if self.bad_case else "")

    @property
    def line(self) -> str:
        """The target for a file of one segment a line, where a line break would shift all later ones."""
        return " ".join(self.target.replace("\r", "\n").split("\n"))

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "target": self.target,
            "score": round(self.score or 0.0, 4),
            "accepted": self.accepted,
            "reasons": list(self.reasons),
            "via": self.via,
            "error": self.error,
        }

    def row(self) -> dict[str, Any]:
        return self.to_json() | {"reasons": ", ".join(self.reasons), "via": self.via.value}

    def __str__(self) -> str:
        return self.target


def merged(pieces: Sequence[Translation]) -> Translation:
    """The worst of the pieces of one text, with the reasons and the usage of them all."""
    worst = min(
        pieces,
        key=lambda each: (
            not each.unanswered,
            not each.error,
            each.accepted,
            each.via is Via.MEMORY,
            each.score or 0.0,
        ),
    )
    reasons = tuple(dict.fromkeys(reason for each in pieces for reason in each.reasons))
    verdict = worst.verdict and replace(worst.verdict, reasons=reasons)
    return replace(worst, verdict=verdict, usage=sum((each.usage for each in pieces), Usage()))
