"""Whether an output is in the target language, known only from the pool's own text."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

from ...core.words import runs, script_of, words
from ...stores.lexicon import Direction
from .wording import Wording

ENGLISH_MARKERS = frozenset({"the", "and", "with", "that", "this"})

_WORDS_TO_KNOW_A_LANGUAGE = 100
_SCRIPT_SHARE = 0.03
_ENGLISH_SHARE = 0.01
_FOREIGN_LETTERS = 8
_LETTER_ORDER = 4
_MOST_LETTER_GRAMS = 12_000
_LETTER_SMOOTHING = 10
_WORDS_KEPT = 1 << 15
_TELLING_COUNT = 3
_TELLING_RATIO = 10
_SOURCE_WORDS = 3
_COPIED_WORDS = 5
_COPIED_STRETCH = 7
_QUOTED = regex.compile(r'"[^"]*"|[\p{Ps}\p{Pi}][^\p{Ps}\p{Pi}\p{Pe}\p{Pf}]*+[\p{Pe}\p{Pf}\p{Pi}]')


def _scripts(text_words: Iterable[str]) -> Counter[str]:
    scripts: Counter[str] = Counter()
    for letter, count in Counter("".join(text_words)).items():
        if letter.isalpha():
            scripts[script_of(letter)] += count
    return scripts


@dataclass(frozen=True)
class TargetProfile:
    """What the target side of the pool looks like. With too little text it rules nothing out."""

    scripts: list[str]
    may_be_english: bool
    letter_grams: dict[str, int]
    """Counts of the commonest runs of letters within words; a space marks a word's edge."""

    @classmethod
    def learn(cls, texts: Sequence[str]) -> "TargetProfile":
        counts = Counter(word for text in texts for word in words(text) if not word.isdigit())
        if counts.total() < _WORDS_TO_KNOW_A_LANGUAGE:
            return cls([], True, {})
        grams: Counter[str] = Counter()
        for word, count in counts.items():
            edged = f" {word} "
            for end in range(2, len(edged) + 1):
                for start in range(max(end - _LETTER_ORDER, 0), end + 1):
                    grams[edged[start:end]] += count
        scripts: Counter[str] = Counter()
        for gram, count in grams.items():
            if len(gram) == 1 and gram.isalpha():
                scripts[script_of(gram)] += count
        return cls(
            [script for script, count in scripts.items() if count >= _SCRIPT_SHARE * scripts.total()],
            sum(counts[word] for word in ENGLISH_MARKERS) >= _ENGLISH_SHARE * counts.total(),
            dict(grams.most_common(_MOST_LETTER_GRAMS)),
        )

    def spelling(self, text_words: Sequence[str]) -> float:
        """The mean log probability of the words' letters, which tells a language from its neighbours."""
        letters = sum(map(len, text_words)) + len(text_words)
        return sum(map(self._word_spelling, text_words)) / max(letters, 1)

    @cached_property
    def _word_spelling(self) -> Callable[[str], float]:
        count = self.letter_grams.get

        @lru_cache(_WORDS_KEPT)
        def log_probability(word: str) -> float:
            total, edged = 0.0, f" {word} "
            for place in range(1, len(edged)):
                probability = (count(edged[place], 0) + 1) / (count("", 0) + 1)
                for start in range(place - 1, max(place - _LETTER_ORDER, -1), -1):
                    seen, context = count(edged[start : place + 1], 0), count(edged[start:place], 0)
                    probability = (seen + _LETTER_SMOOTHING * probability) / (context + _LETTER_SMOOTHING)
                total += math.log(probability)
            return total

        return log_probability

    def is_other_script(self, source: Wording, output: Wording) -> bool:
        """Words that the source also has are left out: terms and quotations keep their script."""
        copied = set(source.words)
        own = _scripts(word for word in output.plain if word not in copied)
        foreign = sum(count for script, count in own.items() if script not in self.scripts)
        if not self.scripts or foreign < _FOREIGN_LETTERS:
            return False
        native = _scripts(output.words)
        return foreign >= _FOREIGN_LETTERS + 4 * sum(native[script] for script in self.scripts)


def _telling_words(lexicon: Direction, text_words: Iterable[str]) -> tuple[set[str], set[str]]:
    """The words that the pool has almost only in the source language, and almost only in the target."""
    counts = {word: (lexicon.source_count(word), lexicon.target_count(word)) for word in text_words}
    return (
        {
            word
            for word, (here, there) in counts.items()
            if here >= max(_TELLING_COUNT, _TELLING_RATIO * there)
        },
        {word for word, (there, here) in counts.items() if here > _TELLING_RATIO * there},
    )


def is_source_language(lexicon: Direction, source: Wording, output: Wording) -> bool:
    """True for a copy of a whole sentence, and for other text that is plainly in the source's language."""
    plain = set(output.plain)
    of_source, of_target = _telling_words(lexicon, plain)
    if len(of_source) >= max(_SOURCE_WORDS, len(plain) / 3) + 3 * len(of_target):
        return True
    # Between close languages a copy can be right, and then the target side knows its words.
    known = sum(lexicon.target_count(word) > 0 for word in plain)
    return output.words == source.words and len(plain) >= _COPIED_WORDS + 2 * known


def is_untranslated(lexicon: Direction, source: Wording, output: Wording) -> bool:
    """True for a copy, however short, of words that the pool's translators never keep.

    A name may hold such a word ("Golden Gate Bridge"), so capitalised words count only all together.
    """
    if output.words != source.words:
        return False
    never_kept, _ = _telling_words(lexicon, output.words)
    return bool(never_kept) and (
        never_kept.issuperset(output.words) or not never_kept.isdisjoint(output.plain)
    )


def has_copied_stretch(lexicon: Direction, source: Wording, output: Wording) -> bool:
    """True for a clause left in the source's language. Titles and what is quoted or bracketed may stay."""
    copied = {word for run in _runs(source.words) & _runs(output.words) for word in run}
    if not copied:
        return False
    bare = _runs(words(_QUOTED.sub(" 0 ", output.text))) & _runs(source.words)
    never_kept, _ = _telling_words(lexicon, copied.intersection(output.plain))
    return any(len(never_kept.intersection(run)) > _SOURCE_WORDS for run in bare)


def _runs(text_words: Sequence[str]) -> set[tuple[str, ...]]:
    return set(runs(text_words, _COPIED_STRETCH))
