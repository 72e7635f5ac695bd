"""Everglot makes any language model a better translator for a low-resource language, without training."""

from .core.errors import BudgetError, EverglotError, InputError, ModelError
from .core.glossary import Term
from .core.pairs import Origin, Pair
from .core.recipes import Method, Recipe
from .core.segments import Segment
from .core.translations import Translation
from .core.verdicts import Reason, Verdict
from .sdk.project import Project
from .sdk.sample import friulian_sample
from .studies.evaluation import evaluate
from .studies.report import report
from .studies.running import study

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
    "Term",
    "Translation",
    "Verdict",
    "evaluate",
    "friulian_sample",
    "report",
    "study",
]
