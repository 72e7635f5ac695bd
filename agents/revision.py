"""A check on a model that edits a draft without seeing the source."""

from collections import Counter
from difflib import SequenceMatcher

import regex
from rapidfuzz import fuzz, process

_PIECE = regex.compile(r"\s*(?:[\p{L}\p{M}\p{N}]+|\S)")
_CONTENT = regex.compile(r"\p{N}|[\p{L}\p{M}]{5}")
_SAME_WORD = 65
_LEAST_KEPT = 0.3


def without_deletions(draft: str, revision: str) -> str:
    """The revision, less those of its edits that delete a long word or a number and put none in its place.

    The model may move, respell or replace such a word. It cannot know that the source does not need it.
    """
    before, after = _PIECE.findall(f" {draft}"), _PIECE.findall(f" {revision}")
    old, new = ([piece.strip().casefold() for piece in pieces] for pieces in (before, after))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    if matcher.ratio() < _LEAST_KEPT:
        return revision  # No edit of this draft at all, which is for the judge to name.

    def is_lost(word: str) -> bool:
        return bool(_CONTENT.search(word)) and not process.extractOne(
            word, new, scorer=fuzz.ratio, score_cutoff=_SAME_WORD
        )

    kept: list[str] = []
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        deletes = any(map(is_lost, old[start:end])) and not any(map(_CONTENT.search, new[new_start:new_end]))
        if not deletes:
            kept += after[new_start:new_end]
            continue
        # A word that was moved out of this stretch must not come back too: it could double a negation.
        missing = Counter(old) - Counter(new[:new_start] + new[new_end:])
        kept += [before[i] for i in range(start, end) if missing[old[i]]]
    return "".join(kept).strip()
