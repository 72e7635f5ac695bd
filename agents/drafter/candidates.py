"""Options for a phrase: what the pairs show, and guesses where they show little."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
import regex

from ...stores.lexicon import Direction
from ...stores.lexicon.language_model import Traits
from ...stores.lexicon.phrases import Evidence, Rendering
from ...stores.lexicon.spelling import is_spellable
from ...stores.lexicon.tokens import ends_sentence, is_slot, is_word, romanize
from ...stores.lexicon.vocabulary import UNKNOWN, likeness
from .options import Features, Option, Word

_RARE = 4
_NEAR_LIKENESS = 0.7
_GUESSES = 3
_WORD_FLOOR = 0.002
_IS_PAIRED = regex.compile(r"""["'\p{Ps}\p{Pe}\p{Pi}\p{Pf}]""").fullmatch

Candidate = tuple[tuple[Word, ...], Features]


class Candidates:
    def __init__(self, direction: Direction) -> None:
        self._direction = direction
        self._source, self._target = direction.source, direction.target

    def evidence(self, keys: Sequence[str], without: frozenset[int]) -> Evidence:
        return self._direction.phrases.evidence(tuple(map(self._source.vocabulary.id, keys)), without)

    def options(self, keys: tuple[str, ...], is_name: bool, without: frozenset[int]) -> list[Option]:
        """For a single token, at least one option has words."""
        evidence = self.evidence(keys, without)
        found = list(self.attested(keys, evidence))
        if len(keys) == 1:
            translated = any(words for words, _ in found)
            if is_word(keys[0]) and (evidence.weight < _RARE or not translated):
                found.extend(self.guesses(keys[0], is_name, without))
            elif not translated or is_name:
                found.append(_copy(keys[0], is_name))
        return self._described(keys, found)

    def attested(self, keys: Sequence[str], evidence: Evidence) -> Iterator[Candidate]:
        """The translations that the pairs show."""
        usable = [(r, words) for r in evidence.renderings if _keeps_marks(keys, words := self.words(keys, r))]
        if not usable:
            return
        forward, backward = self._direction.token_probabilities(
            [self._source.vocabulary.id(key) for key in keys],
            [token for r, _ in usable for token in r.tokens],
        )
        # Lexical weights (Koehn et al. 2003), by each token's best link.
        to_target = iter(np.log(forward.max(0) + _WORD_FLOOR).tolist())
        to_source = iter(backward.T.tolist())
        by_humans = any(rendering.human and words for rendering, words in usable)
        for rendering, words in usable:
            if not words and len(keys) > 1:
                continue
            links = zip(*islice(to_source, len(words)), strict=True)
            features = Features(
                phrase=1,
                long_phrase=len(keys) - 1,
                probability=math.log(rendering.weight / evidence.weight),
                rarity=1 / (1 + rendering.weight),
                forward=sum(islice(to_target, len(words))),
                backward=sum(math.log(max(link) + _WORD_FLOOR) for link in links),
                omission=not words,
                overruled=len(keys) * (by_humans and not rendering.human),
                entry=len(keys) * (rendering is evidence.whole),
            )
            yield words, features

    def words(self, keys: Sequence[str], rendering: Rendering) -> tuple[Word, ...]:
        vocabulary, words = self._target.vocabulary, list[Word]()
        for token, origin, spaced in zip(rendering.tokens, rendering.origins, rendering.spaced, strict=True):
            key = vocabulary.keys[token]
            copied = origin is not None and keys[origin] == key and not is_word(key)
            words.append(
                Word(key, "" if copied else vocabulary.forms[token], origin, spaced if words else None)
            )
        return tuple(words)

    def guesses(self, key: str, is_name: bool, without: frozenset[int]) -> Iterator[Candidate]:
        spellings = self.spellings(key)
        typography = self._target.typography
        if typography.writes(key) or not spellings:
            romanized = romanize(key)
            needs_latin = not typography.writes(key) and is_word(romanized) and typography.writes(romanized)
            yield ((Word(romanized, romanized),), Features(copy=1)) if needs_latin else _copy(key, is_name)
        near = self.near_matches(key, without) if is_spellable(key) else ()
        for words, features in (*near, *self.respelled(key, spellings)):
            yield words, features._replace(guessed_name=is_name)

    def spellings(self, key: str) -> dict[str, float]:
        spelling = self._source.spelling
        return spelling.respell(key) if len(key) <= 40 and spelling.knows(key) else {}

    def near_matches(self, key: str, without: frozenset[int]) -> Iterator[Candidate]:
        """The translations of known words that may be other forms of this one."""
        vocabulary = self._source.vocabulary
        similar = [
            (vocabulary.keys[word], alike)
            for word, alike in vocabulary.similar(key, _NEAR_LIKENESS)
            if self._source.text.count(word)
        ]
        for known, alike in [match for match in similar if match[0] != key][:_GUESSES]:
            for words, features in islice(
                self.attested((known,), self.evidence((known,), without)), _GUESSES
            ):
                if words:
                    yield words, features._replace(near_match=1, near_distance=1 - alike, entry=0)

    def respelled(self, key: str, spellings: dict[str, float]) -> Iterator[Candidate]:
        """The word in the target's spelling, and the target's known words that are close to that."""
        vocabulary = self._target.vocabulary
        for rank, (spelling, score) in enumerate(spellings.items()):
            if (word := vocabulary.id(spelling)) != UNKNOWN:
                yield (Word(spelling, vocabulary.forms[word]),), Features(attested=1, respelling=score)
            elif rank < _GUESSES:
                yield (Word(spelling, spelling),), Features(respelled=1, respelling=score)
        if not is_spellable(key):
            return
        best = next(iter(spellings), key)
        for word, alike in vocabulary.similar(best, _NEAR_LIKENESS)[:_GUESSES]:
            if vocabulary.keys[word] not in spellings:
                features = Features(
                    attested=1, attested_distance=1 - alike, respelling=spellings.get(best, 0)
                )
                yield (Word(vocabulary.keys[word], vocabulary.forms[word]),), features

    def _described(self, keys: Sequence[str], candidates: Sequence[Candidate]) -> list[Option]:
        """Add the features that every option has."""
        if not candidates:
            return []
        traits = Traits.of([word.key for words, _ in candidates for word in words])
        commonness = iter(self._target.model.commonness(traits).tolist())
        source, options = "".join(keys), []
        for words, features in candidates:
            target = "".join(word.key for word in words)
            features = features._replace(
                commonness=sum(islice(commonness, len(words))),
                words=len(words),
                letters=len(romanize(target)) / 10,
                likeness=len(keys) * likeness(source, target),
            )
            options.append(Option(words, features.vector()))
        return options


def _copy(key: str, is_name: bool) -> Candidate:
    return (Word(key, ""),), Features(copy=is_word(key), copied_name=is_name)


def _keeps_marks(keys: Sequence[str], words: Sequence[Word]) -> bool:
    """A phrase may not add or lose a bracket, a quotation mark or the end of a sentence."""
    source, target = (
        [role for key in side if (role := _role(key))] for side in (keys, [word.key for word in words])
    )
    # A straight quotation mark does not say whether it opens or closes, so it has to stay straight.
    return len(source) == len(target) and all(
        a == b or (a, b) == ("paired", "straight") for a, b in zip(source, target, strict=True)
    )


@lru_cache(maxsize=1 << 16)
def _role(key: str) -> str:
    if is_slot(key) or not _IS_PAIRED(key):
        return "end" if ends_sentence(key) else ""
    return "straight" if key in "\"'" else "paired"
