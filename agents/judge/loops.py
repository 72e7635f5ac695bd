"""Finding repetition that the source does not account for."""

import regex

from ...core.words import fold, runs, words

_RUN = regex.compile(r"(.{1,40}?)\1{3,}", regex.DOTALL)
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}]+")
_LOOPING_SHARE = 0.4
_LOOPING_PHRASES = 4
_LOOPING_RUN = 24
_LETTERS_IN_A_WORD = 6
# Phrases recur in any long text, so only a recent one counts as repeated.
_RECENT_WORDS = 80


def _repeated_phrases(text_words: list[str], size: int) -> int:
    last_seen: dict[tuple[str, ...], int] = {}
    repeated = 0
    for start, phrase in enumerate(runs(text_words, size)):
        repeated += phrase in last_seen and start - last_seen[phrase] <= _RECENT_WORDS
        last_seen[phrase] = start
    return repeated


def _longest_run(text: str) -> int:
    """The most letters that one unit covers by following itself four times or more."""
    return max((len(run[0]) for run in _RUN.finditer(_NOT_LETTERS.sub("", fold(text)))), default=0)


def is_loop(source: str, output: str) -> bool:
    source_words, output_words = words(source), words(output)
    if _repeated_phrases(source_words, 3) > _LOOPING_SHARE * len(source_words):
        return False
    # The source gets the benefit of the doubt: one of its letters may become a word, and one word a phrase.
    excess = _longest_run(output) - _LOOPING_RUN
    if excess >= 0 and excess >= _LETTERS_IN_A_WORD * _longest_run(source):
        return True
    excused = _repeated_phrases(source_words, 1) / max(len(source_words), 1) / 2
    repeated = _repeated_phrases(output_words, 3)
    return repeated >= max(_LOOPING_PHRASES, (_LOOPING_SHARE + excused) * len(output_words))
