"""What a proposed instruction may hold: a bounded number of words, and none of the project's sentences."""

from collections.abc import Iterable

import regex

from ..core.words import runs, words

_SENTENCE = regex.compile(r".+?(?:\p{Sentence_Terminal}+[\p{Quotation_Mark})]*\s+|\n+|\Z)", regex.DOTALL)
_COPIED_RUN = 7
_SHORTEST_COPIED_TEXT = 4


def limited(instruction: str, texts: Iterable[str], most_words: int, current: str) -> str:
    """Without the sentences that copy from `texts`, and those past the budget. `current`'s own may stay."""
    sentences = _SENTENCE.findall(instruction)
    holders: dict[tuple[str, ...], set[str]] = {}
    for sentence in sentences:
        if sentence.strip() not in current:
            for size in range(_SHORTEST_COPIED_TEXT, _COPIED_RUN + 1):
                for run in runs(words(sentence), size):
                    holders.setdefault(run, set()).add(sentence)
    copies: set[str] = set()
    for found in map(words, texts):
        for run in runs(found, min(len(found), _COPIED_RUN)):
            copies.update(holders.get(run, ()))
    kept = ""
    for sentence in sentences:
        if sentence not in copies:
            if len((kept + sentence).split()) > most_words:
                break
            kept += sentence
    return kept.strip()
