"""Options for a phrase: what the pairs show, and guesses where they show little."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
import regex

from ...stores.lexicon import Direction
from ...stores.lexicon.language import Language
from ...stores.lexicon.language_model import Traits
from ...stores.lexicon.phrases import Evidence, Rendering
from ...stores.lexicon.spelling import is_spellable
from ...stores.lexicon.tokens import PLACEHOLDER, STRAIGHT_QUOTES, ends_sentence, is_word, romanize
from ...stores.lexicon.vocabulary import UNKNOWN
from .options import Features, Option, Word

_AMPLE_EVIDENCE = 4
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
        found = list(self._from_pairs(keys, evidence, without))
        if len(keys) == 1:
            key, translated = keys[0], any(words for words, _ in found)
            ample = evidence.weight >= _AMPLE_EVIDENCE
            if key == PLACEHOLDER or not (is_word(key) or ample or evidence.whole):
                found = [self._copy(key, is_name)]
            elif found and ample and not translated:
                # The word has no counterpart; its copy is only a last resort.
                found.append(((Word(key, ""),), Features(foreign=1)))
            elif is_name or not translated:
                found.append(self._copy(key, is_name))
                if is_word(key) and not translated:
                    guesses = (*self._near_matches(key, without), *self._respellings(key, without))
                    found += [(words, features._replace(guessed_name=is_name)) for words, features in guesses]
        return self.described(found)

    def _from_pairs(
        self, keys: Sequence[str], evidence: Evidence, without: frozenset[int]
    ) -> Iterator[Candidate]:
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
        by_humans = [] if all(r.human for r, _ in usable) else [self._by_humans(key, without) for key in keys]
        for rendering, words in usable:
            if not words and len(keys) > 1:
                continue
            links = zip(*islice(to_source, len(words)), strict=True)
            disputed = sum(bool(theirs) and theirs.isdisjoint(rendering.tokens) for theirs in by_humans)
            features = Features(
                phrase=1,
                long_phrase=len(keys) - 1,
                probability=math.log(rendering.weight / evidence.weight),
                rarity=1 / (1 + rendering.weight),
                forward=sum(islice(to_target, len(words))),
                backward=sum(math.log(max(link) + _WORD_FLOOR) for link in links),
                omission=not words,
                overruled=0 if rendering.human else disputed,
                entry=len(keys) * (rendering is evidence.whole),
            )
            yield words, features

    def _by_humans(self, key: str, without: frozenset[int]) -> set[int]:
        """The target tokens that people have translated a word with."""
        renderings = self.evidence((key,), without).renderings if is_word(key) else []
        return {
            token
            for rendering in renderings
            for token, origin in zip(rendering.tokens, rendering.origins, strict=True)
            if rendering.human and origin is not None
        }

    def words(self, keys: Sequence[str], rendering: Rendering) -> tuple[Word, ...]:
        vocabulary, words = self._target.vocabulary, list[Word]()
        for token, origin, spaced in zip(rendering.tokens, rendering.origins, rendering.spaced, strict=True):
            key = vocabulary.keys[token]
            copied = origin is not None and keys[origin] == key and not is_word(key)
            words.append(
                Word(key, "" if copied else vocabulary.forms[token], origin, spaced if words else None)
            )
        return tuple(words)

    def _copy(self, key: str, is_name: bool) -> Candidate:
        writes = self._target.typography.writes
        if not is_word(key) or writes(key):
            return (Word(key, ""),), Features(copy=is_word(key), copied_name=is_name)
        plain = romanize(key)
        word = Word(plain, plain) if is_word(plain) and writes(plain) else Word(key, "")
        return (word,), Features(foreign=1)

    def _near_matches(self, key: str, without: frozenset[int]) -> Iterator[Candidate]:
        """The translations of known words that may be other forms of this one."""
        similar = (match for match in _similar(self._source, key) if match[0] != key)
        known = ((other, alike, self.evidence((other,), without)) for other, alike in similar)
        for other, alike, evidence in islice((match for match in known if match[2].weight), _GUESSES):
            for words, features in islice(self._from_pairs((other,), evidence, without), _GUESSES):
                if words:
                    yield words, features._replace(near_match=1, near_distance=1 - alike, entry=0)

    def _respellings(self, key: str, without: frozenset[int]) -> Iterator[Candidate]:
        """The word in the target's spelling, and the target's known words that are close to that."""
        spellings = self._source.spelling.respell(key)
        for rank, (spelling, score) in enumerate(spellings.items()):
            if word := self._known_target(spelling, without):
                yield (word,), Features(attested=1, respelling=score)
            elif rank < _GUESSES:
                yield (Word(spelling, spelling),), Features(respelled=1, respelling=score)
        best, score = next(iter(spellings.items()), (key, 0))
        for other, alike in _similar(self._target, best)[:_GUESSES]:
            if other not in spellings and (word := self._known_target(other, without)):
                yield (word,), Features(attested=1, attested_distance=1 - alike, respelling=score)

    def _known_target(self, key: str, without: frozenset[int]) -> Word | None:
        token = self._target.vocabulary.id(key)
        if token == UNKNOWN or self._direction.phrases.is_withdrawn(token, without):
            return None
        return Word(key, self._target.vocabulary.forms[token])

    def described(self, candidates: Sequence[Candidate]) -> list[Option]:
        """Add the features that every option has."""
        if not candidates:
            return []
        traits = Traits.of([word.key for words, _ in candidates for word in words])
        commonness = iter(self._target.model.commonness(traits).tolist())
        options = []
        for words, features in candidates:
            target = "".join(word.key for word in words)
            features = features._replace(
                commonness=sum(islice(commonness, len(words))),
                words=len(words),
                letters=len(romanize(target)) / 10,
            )
            options.append(Option(words, features.vector()))
        return options


def _similar(language: Language, key: str) -> list[tuple[str, float]]:
    return language.vocabulary.similar(key, _NEAR_LIKENESS) if is_spellable(key) else []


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
    if not _IS_PAIRED(key):
        return "end" if ends_sentence(key) else ""
    return "straight" if key in STRAIGHT_QUOTES else "paired"
