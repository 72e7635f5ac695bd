"""Finding segments that are the same but for a few characters."""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz import fuzz, process

from .words import fold, words

_SIMILARITY = 90
_BLOCK = 2048


@lru_cache(maxsize=4096)
def outline(text: str) -> str:
    """The form in which texts are compared: no case, no punctuation."""
    return " ".join(words(text)) or fold(text)


def is_near_copy(text_outline: str, other_outlines: Sequence[str]) -> bool:
    match = process.extractOne(text_outline, other_outlines, scorer=fuzz.ratio, score_cutoff=_SIMILARITY)
    return match is not None


def near_copies(texts: Sequence[str], originals: Sequence[str]) -> list[bool]:
    """For each text, whether it is a near copy of any original."""
    known = [outline(original) for original in originals]
    found: list[bool] = []
    for start in range(0, len(texts), _BLOCK):
        block = [outline(text) for text in texts[start : start + _BLOCK]]
        found += list(
            process.cdist(block, known, scorer=fuzz.ratio, score_cutoff=_SIMILARITY).max(axis=1) > 0
        )
    return found
