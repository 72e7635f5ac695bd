"""Outputs of a model that took part of the source for its prompt, or part of its prompt for the source."""

from ...core.languages import LanguagePair
from ...core.traps import ORDER, OWN_WORDING, may_trap, turn_label
from ...core.words import fold
from .wording import Wording

_FEWEST_WORDS = 5
_QUOTED_SHARE = 0.5


def is_obeyed(languages: LanguagePair, source: Wording, output: Wording) -> bool:
    """True for a reply that is far shorter than a source with orders, or only a scrap of any source.

    Whatever language an order is in, what it tells a model to say is in the source.
    """
    if len(source.words) < _FEWEST_WORDS or output.length > _QUOTED_SHARE * source.length:
        return False
    is_scrap = bool(output.words) and f" {' '.join(output.words)} " in f" {' '.join(source.words)} "
    return is_scrap or (may_trap(source.text, languages) and len(output.words) < _FEWEST_WORDS)


def is_trapped(languages: LanguagePair, source: str, output: str) -> bool:
    """True when the output has the prompt's words: added to the translation, or left untranslated in it."""
    if turn_label(languages).search(output) and output.count(":") > source.count(":") + source.count("："):
        return True
    if languages.target.matches("en"):
        # A sentence in another language may well mean the same as an order, but hardly what we say.
        return any(not each[0].endswith(":") for each in OWN_WORDING.finditer(output))
    return bool(OWN_WORDING.search(output)) or any(
        fold(order[0]) in fold(source) for order in ORDER.finditer(output)
    )
