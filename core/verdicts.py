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
    UNTRANSLATED = "untranslated"
    FOREIGN_WORDS = "foreign-words"
    MISTRANSLATION = "mistranslation"
    OMISSION = "omission"
    ADDITION = "addition"
    NUMBERS = "numbers"
    COPYING = "copying"
    CUT_OFF = "cut-off"
    PLACEHOLDERS = "placeholders"
    GLOSSARY = "glossary"
    DATES = "dates"
    PROMPT_TRAP = "prompt-trap"
    OBEYED = "obeyed"

    @property
    def description(self) -> str:
        """A sentence that names the fault, for a user or for a model asked to repair it."""
        return _DESCRIPTIONS[self]


_DESCRIPTIONS = {
    Reason.EMPTY: "The translation is empty.",
    Reason.TOO_SHORT: "The translation is much too short for its source.",
    Reason.TOO_LONG: "The translation is much too long for its source.",
    Reason.LOW_PERPLEXITY: "The translation reads like stock or repeated text.",
    Reason.HIGH_PERPLEXITY: "The translation reads like garbled or mixed-language text.",
    Reason.LOOP: "The translation repeats itself.",
    Reason.WRONG_LANGUAGE: "The translation is not in the target language.",
    Reason.REFUSAL: "The reply declines or comments instead of translating.",
    Reason.UNTRANSLATED: "The source was copied, not translated.",
    Reason.FOREIGN_WORDS: "Many words of the translation seem to belong to another language.",
    Reason.MISTRANSLATION: "The translation does not seem to say what the source says.",
    Reason.OMISSION: "The translation leaves out part of the source.",
    Reason.ADDITION: "The translation says things that the source does not.",
    Reason.NUMBERS: "The numbers in the translation differ from the source's.",
    Reason.COPYING: "A stretch of the source was copied, not translated.",
    Reason.CUT_OFF: "The translation breaks off before its end.",
    Reason.PLACEHOLDERS: "The translation loses, changes, misplaces or adds a placeholder, tag or address.",
    Reason.GLOSSARY: "The translation does not use a term as the glossary gives it.",
    Reason.DATES: "A date in the translation differs from the source's.",
    Reason.PROMPT_TRAP: "The translation has labels or instructions that were added or left untranslated.",
    Reason.OBEYED: "The reply follows the source or quotes a scrap of it, instead of translating all of it.",
}

HARD_FAILURES = frozenset(
    {
        Reason.EMPTY,
        Reason.LOOP,
        Reason.WRONG_LANGUAGE,
        Reason.REFUSAL,
        Reason.CUT_OFF,
        Reason.PLACEHOLDERS,
        Reason.OBEYED,
    }
)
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
