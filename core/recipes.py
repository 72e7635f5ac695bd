"""Recipes: every choice that shapes a translation, as one value. A method is a named recipe."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from .errors import InputError


class Method(StrEnum):
    ZERO_SHOT = "zero-shot"
    COT = "cot"
    ICL = "icl"
    COT_ICL = "cot-icl"
    DAIL = "dail"
    DRAFT = "draft"
    BEST = "best"

    @classmethod
    def named(cls, name: str) -> "Method":
        try:
            return cls(name.strip().lower())
        except ValueError:
            raise InputError(f"Unknown method {name!r}; choose from {', '.join(cls)}.") from None


class Retrieval(StrEnum):
    RANDOM = "random"
    """A seeded draw for each segment."""
    FIXED = "fixed"
    """The same pairs for every segment, so that the model reads them once."""
    SIMILAR = "similar"
    """The DAIL paper's: by cosine similarity, and one by length ratio."""
    LEXICAL = "lexical"
    """By shared words and character n-grams."""
    MIXED = "mixed"
    """Lexical and cosine matches in turn, and one by length ratio."""


class Aid(StrEnum):
    NONE = "none"
    DRAFT = "draft"
    DRAFT_ONLY = "draft-only"
    """The draft without the source. Shown both, the smallest models only copy the draft."""
    HINTS = "hints"

    @property
    def shows_draft(self) -> bool:
        return self in (Aid.DRAFT, Aid.DRAFT_ONLY)


@dataclass(frozen=True, slots=True)
class Recipe:
    instruction: str
    shots: int = 0
    retrieval: Retrieval = Retrieval.RANDOM
    ranks_self_pairs: bool = False
    """`self` pairs compete with trusted ones, as in the paper. Otherwise they get only the places left."""
    token_budget: int = 32_000
    """The most that the demonstrations may take."""
    aid: Aid = Aid.NONE
    anchor: float = 0.0
    """How strongly an embedded model is held to the draft, in logits."""
    latitude: float = 1.0
    """From 0 to 1: how freely it may reorder the draft and take the lexicon's other words."""
    reasoning: bool = False
    calls_model: bool = True
    """Without a model, the draft is the translation."""
    evidence: bool = False
    """Judge by lexical and language evidence as well as the two gates."""
    repair: bool = False
    reuse: bool = False
    """Answer with a stored human translation of the same segment."""
    uses_glossary: bool = False
    style: str = ""
    """The project's own notes, which follow the instruction and are never rewritten."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Recipe":
        return cls(**{**fields, "retrieval": Retrieval(fields["retrieval"]), "aid": Aid(fields["aid"])})
