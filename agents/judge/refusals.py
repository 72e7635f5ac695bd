"""Telling a model's refusal from the translation of a sentence that declines or apologises."""

import regex

from ...core.words import fold
from .evidence import Evidence
from .language import ENGLISH_MARKERS, TargetProfile
from .wording import Wording

# Models fall back on English to refuse, whatever they were asked to write.
_DECLINES = regex.compile(
    r"\b(?:i(?:'m| am) (?:\w+ )?(?:sorry,? but|unable|not able|not capable|not familiar)|i apologi[sz]e,? but"
    r"|i (?:can ?not|can't|won't|do not|don't) (?:\w+ )?"
    r"(?:help|assist|translate|provide|comply|fulfil+|understand|have the (?:cap)?ability)"
    r"|as an? (?:ai|(?:large )?language model)|please provide (?:\w+ ){1,3}(?:text|sentence|context))\b"
)
_NAMES_THE_TASK = regex.compile(r"\b(?:translat|language model|an ai\b)")
_OPENING = 120
_LENGTH_RATIO = 2
_LENGTH_MARGIN = 20
_LEAST_KEPT = 0.55
_LEAST_COVERED = 0.4
_FEWEST_WORDS = 5


def is_refusal(source: Wording, output: Wording, target: TargetProfile, evidence: Evidence) -> bool:
    """A stock phrase is a refusal only when something else shows that the source does not say the same."""
    opening = fold(output.text[:_OPENING])
    if not _DECLINES.search(opening) or _DECLINES.search(fold(source.text)):
        return False
    shorter, longer = sorted((source.length, output.length))
    return (
        not target.may_be_english
        or not ENGLISH_MARKERS.isdisjoint(source.plain)
        or longer > _LENGTH_RATIO * shorter + _LENGTH_MARGIN
        or (evidence.kept < _LEAST_KEPT and len(source.words) >= _FEWEST_WORDS)
        # Few texts are about being unable to translate, so here the source has to speak for the output.
        or (_NAMES_THE_TASK.search(opening) is not None and evidence.covered < _LEAST_COVERED)
    )
