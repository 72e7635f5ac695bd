"""An entry in a recipe's history."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, Literal

from .chat import Usage
from .recipes import Recipe
from .translations import BadCase

Edit = tuple[Literal["kept", "removed", "added"], str]


@dataclass(frozen=True)
class Proposal:
    recipe: Recipe
    version: int | None
    """None if it was not adopted."""
    evidence: dict[str, Any]
    created: str
    replaces: Recipe | None = None
    usage: Usage | None = None
    """With `replaces`, None where the record does not say."""
    bad_cases: tuple[BadCase, ...] = ()

    @property
    def was_tested(self) -> bool:
        return "lower_bound" in self.evidence

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """Each part that differs from the recipe it replaces, before and after."""
        before, after = (self.replaces or self.recipe).to_json(), self.recipe.to_json()
        return {name: (before[name], value) for name, value in after.items() if before[name] != value}

    @property
    def instruction_edits(self) -> list[Edit]:
        """The instruction's diff, word by word."""
        old, new = self.replaces.instruction.split() if self.replaces else [], self.recipe.instruction.split()
        edits: list[Edit] = []
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
            if kind != "equal":
                edits.append(("removed", " ".join(old[start:end])))
            edits.append(("kept" if kind == "equal" else "added", " ".join(new[new_start:new_end])))
        return [edit for edit in edits if edit[1]]

    @property
    def grounds(self) -> str:
        """The evidence, as a sentence."""
        facts = self.evidence
        if "restores" in facts:
            return f"Restores version {facts['restores']}."
        if self.was_tested:
            outcome = f"Promoted as {facts.get('promotion', 'better')}" if self.version else "Unproven"
            clean = f" Without noise: {gain_in_words(facts | facts['clean'])}." if "clean" in facts else ""
            return f"{outcome}: {facts['change']}, at {gain_in_words(facts)}.{clean}"
        if facts.get("after") is not None:
            return (
                f"Adopted without proof: {facts['measure']} on {facts['pairs']} held-out pairs"
                f" went from {facts['before']:.1f} to {facts['after']:.1f}."
            )
        return "Adopted without proof." if self.version else "No recipe got ahead."

    def row(self) -> dict[str, Any]:
        usage = self.usage or Usage()
        return {
            "version": self.version,
            "created": self.created,
            "changes": ", ".join(self.changes),
            "instruction": self.recipe.instruction,
            "grounds": self.grounds,
            "bad cases": len(self.bad_cases),
            "calls": usage.calls,
            "tokens": usage.tokens,
        }


def gain_in_words(facts: dict[str, Any], kind: str = "held-out") -> str:
    """`facts` are a proof's fields and its `measure`."""
    gain = f"{facts['gain']:+.1f} {facts['measure']} (at least {facts['lower_bound']:+.1f})"
    return f"{gain} on {facts['pairs']} {kind} pairs"


def attempts(proposals: Iterable[Proposal]) -> int:
    """How many proofs have been tried. Each has spent a share of the error rate."""
    return sum(each.was_tested for each in proposals)
