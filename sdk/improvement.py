"""What a round of improvement reports."""

from dataclasses import dataclass, field
from typing import Any

from ..core.chat import Usage
from ..core.recipes import Recipe


@dataclass(frozen=True)
class Trial:
    change: str
    recipe: Recipe
    pairs: int
    """How many held-out pairs it translated."""
    chrf: float | None


@dataclass(frozen=True)
class Improvement:
    summary: str
    promoted: Recipe | None = None
    tried: tuple[Trial, ...] = ()
    evidence: dict[str, Any] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)

    def __str__(self) -> str:
        return self.summary
