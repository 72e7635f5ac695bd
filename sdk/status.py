"""Where a project stands, from its record alone."""

from dataclasses import dataclass

from ..core.chat import Usage
from ..core.pairs import Origin
from ..core.recipes import Method
from ..stores.history import FIRST_VERSION
from .workspace import Workspace


@dataclass(frozen=True, slots=True)
class RecipeStatus:
    version: int
    instruction: str
    grounds: str
    """How it came to be the recipe."""


@dataclass(frozen=True, slots=True)
class Status:
    source: str
    target: str
    model: str
    pairs: dict[Origin, int]
    terms: int
    bad_cases: int
    recipe: RecipeStatus
    """`best`'s."""
    usage: Usage


def status_of(workspace: Workspace, reverse: bool) -> Status:
    from ..prompts import first_instruction

    record, settings = workspace.record, workspace.settings
    adopted = record.history.current(workspace.track(Method.BEST, reverse))
    languages = workspace.languages.turned(reverse)
    instruction = adopted.recipe.instruction if adopted else first_instruction(languages)
    return Status(
        languages.source.code,
        languages.target.code,
        settings.model,
        record.pairs.counts(),
        record.glossary.count(),
        record.history.bad_case_count(),
        RecipeStatus(
            (adopted and adopted.version) or FIRST_VERSION,
            settings.recipe.instruction or instruction,
            adopted.grounds if adopted else "The starting recipe.",
        ),
        record.runs.usage(),
    )
