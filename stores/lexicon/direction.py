"""The lexicon seen from one language into the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .arrays import Floats
from .corpus import Provenance
from .gloss import Gloss
from .language import Language
from .link_counts import LinkCounts
from .phrases import Phrases, Rendering
from .tokens import Token, is_word, tokenize, with_digits
from .vocabulary import SLOT_IDS

_COMMON_SHARE = 0.002
_COMMON_COUNT = 20
_HINT_PROBABILITY = 0.1
_HINTS_PER_WORD = 3
_WORDS_KEPT = 1 << 15


@dataclass(frozen=True, slots=True)
class Entry:
    translation: str
    probability: float
    pair_ids: tuple[int, ...]
    """The pairs that show it; for a frequent phrase, a sample of them."""


class Direction:
    def __init__(
        self, source: Language, target: Language, provenance: Provenance, links: LinkCounts, reverse: bool
    ) -> None:
        self.source, self.target = source, target
        self.phrases = Phrases(source.text, target.text, provenance)
        self.source_count = lru_cache(_WORDS_KEPT)(source.word_count)
        self.target_count = lru_cache(_WORDS_KEPT)(target.word_count)
        self.revision = 0
        """Rises with every update, for those who keep what they derived."""
        self._links, self._reverse = links, reverse
        self.gloss = self._new_gloss()

    def refresh(self) -> None:
        self.phrases.forget()
        self.source_count.cache_clear()
        self.target_count.cache_clear()
        self.gloss = self._new_gloss()
        self.revision += 1

    def lookup(self, text: str) -> list[Entry]:
        """The translations of a word or phrase, best first."""
        tokens = tokenize(text)
        if not tokens:
            return []
        vocabulary = self.source.vocabulary
        evidence = self.phrases.evidence(tuple(vocabulary.word_id(token.key) for token in tokens))
        return [
            Entry(
                self._write(rendering, tokens),
                rendering.weight / evidence.weight,
                tuple(sorted(set(rendering.pair_ids))),
            )
            for rendering in evidence.renderings
            if rendering.tokens
        ]

    def hints(self, source: str) -> list[tuple[str, list[str]]]:
        """A few likely translations of each informative word, in the order of the segment."""
        common = max(_COMMON_SHARE * len(self.source.text.tokens), _COMMON_COUNT)
        hints: dict[str, tuple[str, list[str]]] = {}
        for token in tokenize(source):
            if is_word(token.key) and token.key not in hints and self.source_count(token.key) < common:
                entries = [entry for entry in self.lookup(token.text) if is_word(entry.translation)]
                likely = [
                    e.translation
                    for e in entries
                    if e.probability >= max(_HINT_PROBABILITY, entries[0].probability / 3)
                ]
                hints[token.key] = token.text, likely[:_HINTS_PER_WORD]
        return [(word, translations) for word, translations in hints.values() if translations]

    def _new_gloss(self) -> Gloss:
        usual = self._links.usual_sources if self._reverse else self._links.usual_targets
        return Gloss(self.source, self.target, usual)

    def _write(self, rendering: Rendering, source: Sequence[Token]) -> str:
        forms = self.target.vocabulary.forms
        return "".join(
            " " * spaced + (source[origin].text if token in SLOT_IDS and origin is not None else forms[token])
            for token, origin, spaced in zip(
                rendering.tokens, rendering.origins, rendering.spaced, strict=True
            )
        ).lstrip()

    def word_probabilities(
        self, source_words: Sequence[str], target_words: Sequence[str]
    ) -> tuple[Floats, Floats]:
        """P(target word | source word) and P(source word | target word), each with a row per source word.

        Words are as from `core.words.words`. Unknown words have zeros; equal numbers have ones.
        """
        forward, backward = self.token_probabilities(
            [self.source.vocabulary.word_id(word) for word in source_words],
            [self.target.vocabulary.word_id(word) for word in target_words],
        )
        for row, word in enumerate(source_words):
            if word.isdecimal():
                number = with_digits(word, "0")
                forward[row] = backward[row] = [
                    o.isdecimal() and with_digits(o, "0") == number for o in target_words
                ]
        return forward, backward

    def token_probabilities(self, sources: Sequence[int], targets: Sequence[int]) -> tuple[Floats, Floats]:
        between = self._links.reversed_between if self._reverse else self._links.between
        links = between(np.array(sources, np.int64)[:, None], np.array(targets, np.int64)[None, :])
        source_counts = self.source.text.counts_of(sources)
        target_counts = self.target.text.counts_of(targets)
        floor = np.maximum(links, np.float32(1e-6))
        return np.divide(links, np.maximum(source_counts[:, None], floor)), np.divide(
            links, np.maximum(target_counts, floor)
        )
