"""The measurements of one output that the score and the soft reasons rest on."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...core.words import words
from ...stores.lexicon import Direction
from ...stores.lexicon.arrays import Floats
from .adequacy import word_support
from .language import TargetProfile
from .wording import Wording

# A word that the pool has this often is half trusted to have its usual translations on record.
_HALF_KNOWN = 3
# New words in the source bring new words in its translation, though not one for one.
_TOPIC_CARRIES_OVER = 0.6


class Evidence(NamedTuple):
    """Higher is better for each, except `own_words`, `length` and `copied`."""

    covered: float = 0.0
    """The share of the source that has a translation in the output."""
    explained: float = 0.0
    """The share of the output that translates something in the source."""
    kept: float = 0.0
    """The share of the source that is translated, or too rare to tell. Another domain barely lowers it."""
    grounded: float = 0.0
    """The same for the output: the share that is explained, or too rare to tell."""
    names: float = 0.0
    """The share of the source that is names and numbers found in the output."""
    agreement: float = 0.0
    """The share of the gloss's character n-grams that the output has."""
    familiar: float = 0.0
    """Below 0 when the pool lacks more of the output's own words than a new topic would explain."""
    own_words: float = 0.0
    """How many distinct words `familiar` rests on."""
    spelling: float = 0.0
    """The mean log probability of the output's letters in the target language."""
    variety: float = 0.0
    """Below 0 when the output repeats itself more than the source does."""
    length: float = 0.0
    """The log of the ratio of characters."""
    copied: float = 0.0
    """The share of the draft's character n-grams that the output has, where it may have copied the draft."""


def measure(source: Wording, output: Wording, lexicon: Direction, target: TargetProfile) -> Evidence:
    covered, explained = word_support(lexicon, source.words, output.words)
    source_known = _known([*map(lexicon.source_count, source.words)])
    output_known = _known([*map(lexicon.target_count, output.words)])
    unseen_in_source, _ = _unseen(source, output, lexicon.source_count)
    unseen_in_output, own_words = _unseen(output, source, lexicon.target_count)
    return Evidence(
        covered=_share(covered, source),
        explained=_share(explained, output),
        kept=1 - _share((1 - covered) * source_known, source),
        grounded=1 - _share((1 - explained) * output_known, output),
        names=_share(covered * source.names, source),
        agreement=agreement(words(lexicon.gloss(source.tokens)), output.words),
        familiar=_TOPIC_CARRIES_OVER * unseen_in_source - unseen_in_output,
        own_words=own_words,
        spelling=target.spelling([word for word in output.words if not word.isdigit()]),
        variety=min(_variety(output.words) - _variety(source.words), 0.0),
        length=math.log((len(output.text) + 1) / (len(source.text) + 1)),
    )


def _known(counts: Sequence[float]) -> Floats:
    return np.array([count / (count + _HALF_KNOWN) for count in counts], np.float32)


def _unseen(text: Wording, other: Wording, count: Callable[[str], float]) -> tuple[float, int]:
    """The share of a text's distinct plain words that the pool lacks, and their number, bar copied terms."""
    shared = set(other.words)
    own = {word for word in text.plain if word not in shared or count(word)}
    return sum(not count(word) for word in own) / max(len(own), 1), len(own)


def _share(values: Floats, wording: Wording) -> float:
    """Words count by their letters, which favours content words without a list of stop words."""
    return float(values @ wording.sizes / max(wording.sizes.sum(), 1))


def _grams(text_words: Sequence[str], sizes: Sequence[int]) -> list[str]:
    text = f" {' '.join(text_words)} "
    return [text[start : start + size] for size in sizes for start in range(len(text) - size + 1)]


def agreement(expected: Sequence[str], output: Sequence[str]) -> float:
    wanted, found = (Counter(_grams(text, (3, 4))) for text in (expected, output))
    shared = list(wanted.keys() & found.keys())
    return sum(map(min, map(wanted.__getitem__, shared), map(found.__getitem__, shared))) / max(
        wanted.total(), 1
    )


def _variety(text_words: Sequence[str]) -> float:
    """The share of distinct words and of distinct five-letter runs, averaged."""
    return sum((len(set(each)) + 1) / (len(each) + 1) for each in (text_words, _grams(text_words, (5,)))) / 2
