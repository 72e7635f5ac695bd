"""Whether a text looks noisy against a pool: how much likelier it would be with one slip undone.

New names and a new subject make a text unlikely too, but no small edit mends them.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, pairwise

import numpy as np
import regex

from ...core.noise import SyntheticNoise
from ...core.placeholders import split_at_placeholders
from ...core.words import UNSPACED_WORD, words

MIN_TEXTS = 100
_FALSE_ALARMS = 0.025
"""For each of the two signs."""
_MOST_TEXTS = 20_000
_MOST_HELD_OUT = 1000
_HELD_OUT_ONE_IN = 5
# Neighbouring texts share rare words, so they are held out together.
_RUN = 10
_LONGEST_WORD = 30
_PSEUDOCOUNT = 0.3
# One odd word is no proof of noise, even in a text of two.
_PRIOR_WORDS = 4
_EDGE = ""
_IS_UNSPACED = regex.compile(UNSPACED_WORD, regex.V1).match

Sign = Callable[[Sequence[str]], list[float]]
"""Evidence of noise at each place in a text's words."""


class NoiseDetector:
    """Its limits come from texts of the pool that it did not learn from. With too few, nothing is noisy."""

    def __init__(self, texts: Sequence[str]) -> None:
        read = [found for text in texts[:: len(texts) // _MOST_TEXTS + 1] if (found := _prose_words(text))]
        one_in = max(_HELD_OUT_ONE_IN, len(read) // _MOST_HELD_OUT)
        usage = _Usage([text for i, text in enumerate(read) if i // _RUN % one_in])
        held_out = [text for i, text in enumerate(read) if not i // _RUN % one_in]
        signs = {SyntheticNoise.CHARACTER: usage.typos, SyntheticNoise.WORD: usage.disorder}
        self._alarms = {
            kind: _Alarm(sign, held_out) for kind, sign in signs.items() if len(read) >= MIN_TEXTS
        }

    def kind_of(self, text: str) -> SyntheticNoise | None:
        found = _prose_words(text)
        kinds = [kind for kind, alarm in self._alarms.items() if alarm.rings_for(found)]
        if not kinds:
            return None
        # Where each letter stands for a word, the two levels look alike.
        is_unspaced = 2 * sum(bool(_IS_UNSPACED(word)) for word in found) > len(found)
        return SyntheticNoise.MIXED if len(kinds) > 1 or is_unspaced else kinds[0]


def _prose_words(text: str) -> list[str]:
    return [word for word in words(" ".join(split_at_placeholders(text)[::2])) if not word.isdigit()]


class _Usage:
    """The words of a pool, and which follow which."""

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        self._words = Counter(word for text in texts for word in (*text, _EDGE))
        self._couples = Counter(couple for text in texts for couple in pairwise((_EDGE, *text, _EDGE)))
        self._total = self._words.total()
        self._commonest = {
            form: count
            for word, count in reversed(self._words.most_common())
            if word
            for form in _forms(word)
        }

    def typos(self, text: Sequence[str]) -> list[float]:
        """An unknown word is suspect by the frequency of the commonest word that is one slip away."""
        return [
            0.0
            if word in self._words
            else math.log1p(max(self._commonest.get(form, 0) for form in _forms(word)))
            for word in text
        ]

    def disorder(self, text: Sequence[str]) -> list[float]:
        """For each two neighbours, how much better they would fit the other way round."""
        edged = [_EDGE, *text, _EDGE]
        return [
            max(0.0, self._fit(before, second, first, after) - self._fit(before, first, second, after))
            for before, first, second, after in zip(edged, edged[1:], edged[2:], edged[3:], strict=False)
        ]

    def _fit(self, *run: str) -> float:
        """The summed pointwise mutual information of neighbours; 0 for those with an unknown word."""
        return sum(
            math.log(
                (self._couples[first, second] + _PSEUDOCOUNT)
                / (self._words[first] * self._words[second] / self._total + _PSEUDOCOUNT)
            )
            for first, second in pairwise(run)
        )


def _forms(word: str) -> list[str]:
    """A word, and itself less each letter. Two words that are one slip apart have a form in common."""
    return [word, *(word[:i] + word[i + 1 :] for i in range(len(word) if len(word) <= _LONGEST_WORD else 0))]


class _Alarm:
    def __init__(self, sign: Sign, clean_texts: Sequence[Sequence[str]]) -> None:
        self._sign = sign
        evidence = list(map(sign, clean_texts))
        self._usual = sum(chain(*evidence)) / max(sum(map(len, evidence)), 1)
        excesses = list(map(self._excess, evidence))
        self._limit = max(0.0, float(np.quantile(excesses, 1 - _FALSE_ALARMS, method="weibull")))

    def rings_for(self, text: Sequence[str]) -> bool:
        return self._excess(self._sign(text)) > self._limit

    def _excess(self, evidence: Sequence[float]) -> float:
        return (sum(evidence) - self._usual * len(evidence)) / math.sqrt(len(evidence) + _PRIOR_WORDS)
