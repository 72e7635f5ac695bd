"""What a round of improvement reports, and how it is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from ..core.chat import Usage
from ..core.display import Rows
from ..core.recipes import Recipe
from ..core.translations import BadCase
from ..stores.history import Track
from .workspace import Workspace


@dataclass(frozen=True)
class Trial:
    change: str
    recipe: Recipe
    pairs: int
    """How many held-out pairs its figures rest on."""
    chrf: float | None
    """None where there is no reference to score against."""
    gain: float | None = None
    """Over the current recipe, in the round's measure."""

    def row(self) -> dict[str, Any]:
        return {"change": self.change, "pairs": self.pairs, "chrF++": self.chrf, "gain": self.gain}


@dataclass(frozen=True)
class Improvement:
    summary: str
    promoted: Recipe | None = None
    tried: tuple[Trial, ...] = ()
    evidence: dict[str, Any] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)

    def __str__(self) -> str:
        return self.summary

    def to_frame(self) -> Any:
        """What was tried, as a pandas frame."""
        return Rows(self.tried).to_frame()

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.summary)}</p>{Rows(self.tried)._repr_html_()}"


def conclude(
    workspace: Workspace,
    track: Track,
    improvement: Improvement,
    current: Recipe,
    considered: Recipe,
    used: Sequence[BadCase],
) -> Improvement:
    """Record the round, and mark its bad cases as used."""
    adopted, evidence = improvement.promoted is not None, improvement.evidence
    workspace.record.history.propose(track, current, considered, adopted, evidence, used, improvement.usage)
    return improvement
