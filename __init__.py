"""Everglot makes any language model a better translator for a low-resource language, without training."""

from .core.errors import BudgetError, EverglotError, InputError, ModelError
from .core.pairs import Origin, Pair
from .core.recipes import Method, Recipe
from .core.segments import Segment
from .core.translations import Translation
from .core.verdicts import Reason, Verdict
from .sdk.project import Project
from .studies.evaluation import evaluate

__all__ = [
    "BudgetError",
    "EverglotError",
    "InputError",
    "Method",
    "ModelError",
    "Origin",
    "Pair",
    "Project",
    "Reason",
    "Recipe",
    "Segment",
    "Translation",
    "Verdict",
    "evaluate",
]
