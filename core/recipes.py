"""Recipes: every choice that shapes a translation, as one value. A method is a named recipe."""

from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any

from .errors import InputError
from .noise import NOISE_RATIO, Sampling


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

    @property
    def embeds(self) -> bool:
        return self in (Retrieval.SIMILAR, Retrieval.MIXED)


class Aid(StrEnum):
    NONE = "none"
    DRAFT = "draft"
    DRAFT_ONLY = "draft-only"
    """The draft without the source. Shown both, the smallest models only copy the draft."""
    HINTS = "hints"

    @property
    def shows_draft(self) -> bool:
        return self in (Aid.DRAFT, Aid.DRAFT_ONLY)


class Template(StrEnum):
    """`chat` gives each demonstration its own turns. A to F (Zhang et al. 2023) put all in one text."""

    CHAT = "chat"
    A = "A"
    B = "B"
    C = "C"
    D = "D"
    E = "E"
    F = "F"


class PromptLanguage(StrEnum):
    ENGLISH = "en"
    GERMAN = "de"
    CHINESE = "zh"


class Selection(StrEnum):
    """The feature whose top-ranked pairs are the demonstrations (Zhang et al. 2023, section 3)."""

    NONE = "none"
    SOURCE_LENGTH = "source-length"
    TARGET_LENGTH = "target-length"
    LM_SCORE = "lm-score"
    MT_SCORE = "mt-score"
    JUDGE_SCORE = "judge-score"
    SEM_SCORE = "sem-score"
    CASE_SEM_SOURCE = "case-sem-source"
    CASE_SEM_TARGET = "case-sem-target"
    COMBINED = "combined"
    """For noisy pools: SemScore less the very top, then LMScore, then length."""


class Monolingual(StrEnum):
    """How demonstrations are made from monolingual text (Zhang et al. 2023, section 4)."""

    NONE = "none"
    RANDOM_PAIRS = "random-pairs"
    SOURCE_ONLY = "source-only"
    TARGET_ONLY = "target-only"
    FORWARD = "forward"
    BACK = "back"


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
    template: Template = Template.CHAT
    line_break: bool = True
    """Whether the request for the translation starts a line of its own."""
    prompt_language: PromptLanguage = PromptLanguage.ENGLISH
    completion: bool = False
    """The model continues the prompt as plain text, as a base model must."""
    beams: int = 1
    selection: Selection = Selection.NONE
    monolingual: Monolingual = Monolingual.NONE
    """With `selection`, it takes the place of `retrieval`."""
    demonstration_languages: str = ""
    """As fra_Latn>eng_Latn, where the caller brings demonstrations of another language pair."""
    pivot: bool = False
    """Translate into English, and from there into the target."""
    chunk_sentences: int = 0
    """A segment of more sentences is translated in chunks of this many; with 0, whole."""
    noise: Sampling = Sampling.CLEAN
    """The demonstrations for input that looks noisy against the pool. Other input gets the pool's own."""
    noise_ratio: float = NOISE_RATIO
    """The share of their words that synthetic noise attacks."""

    @property
    def embeds_segments(self) -> bool:
        """Whether retrieval will want the vector of each segment as it is given."""
        is_chosen = self.selection != Selection.NONE or self.monolingual != Monolingual.NONE
        retrieves = self.calls_model and self.shots > 0 and not is_chosen
        return retrieves and self.retrieval.embeds and not self.chunk_sentences

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Recipe":
        choices = {each.name: type(each.default) for each in fields(cls) if isinstance(each.default, StrEnum)}
        typed: dict[str, Any] = {name: choices[name](values[name]) for name in choices.keys() & values.keys()}
        return cls(**values | typed)
