"""A draft translation from the lexicon alone."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import product

from ...core.placeholders import are_intact, split_at_placeholders
from ...stores.lexicon import Direction
from ...stores.lexicon.arrays import Floats
from ...stores.lexicon.language_model import Traits
from ...stores.lexicon.phrases import NO_PAIRS
from ...stores.lexicon.tokens import NUMBER, PLACEHOLDER, Token, is_word, tokenize
from ...stores.term_index import NO_TERMS, Match, TermIndex
from .candidates import Candidates
from .lattice import Lattice
from .options import WEIGHTS, Features, Option, Step, placed
from .terms import follows, steps_with_terms
from .writer import Writer, sentence_openers

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_CACHED_PHRASES = 10_000
_LONGEST_PHRASE = 6
_OPTIONS_PER_PHRASE = 8
_MARGIN = 7.0
_LEAST_SWAP_ODDS = -2.5
_SWAPPED = ((1, 2), (2, 1))
"""The lengths of phrase that may change places, each with how many of its options."""
_SWAP = Features(swap=1).vector()


class Drafter:
    def __init__(self, direction: Direction, weights: Features = WEIGHTS) -> None:
        self._direction = direction
        self._candidates = Candidates(direction)
        self._weights = weights.vector()
        # Before its neighbours are known, an option's fluency is estimated by how common its words are.
        self._estimate = weights._replace(commonness=weights.commonness + weights.fluency).vector()
        self._cached = lru_cache(_CACHED_PHRASES)(self._best_options)
        self._revision = direction.revision

    def draft(self, source: str, without: Collection[int] = (), glossary: TermIndex = NO_TERMS) -> str:
        """`without` names pairs whose phrases are left out. Line breaks and outer white space are kept."""

        def by_lines(text: str) -> str:
            return _LINE.sub(lambda line: self._draft_line(line[0], frozenset(without), glossary), text)

        if are_intact(source, draft := by_lines(source)):
            return draft
        # A learned phrase or a habit of spacing harmed a placeholder, so each now stays just where it is.
        pieces = split_at_placeholders(source)
        pieces[::2] = [by_lines(prose) if is_word(prose) else prose for prose in pieces[::2]]
        return "".join(pieces)

    def alternatives(self, source: str, glossary: TermIndex = NO_TERMS) -> list[str]:
        """The plausible target words and phrases for this source, as written inside a sentence."""
        tokens = tokenize(source)
        writer = Writer(self._direction, tokens)
        steps = self._steps(tokens, NO_PAIRS, glossary.binding(tokens))
        found = (writer.write(placed([step])) for step in steps)
        return [text for text in dict.fromkeys(found) if is_word(text)]

    def _draft_line(self, line: str, without: frozenset[int], glossary: TermIndex) -> str:
        tokens = tokenize(line)
        keys, terms = [token.key for token in tokens], glossary.binding(tokens)
        phrase = tuple(map(self._direction.source.vocabulary.id, keys))
        whole = self._direction.phrases.whole(phrase, without)
        words = self._candidates.words(keys, whole) if whole else ()
        if not (words and all(follows(words, term) for term in terms)):
            words = placed(self.lattice(tokens, without, terms).best_path(self._weights))
        return Writer(self._direction, tokens).write(words)

    def lattice(
        self, tokens: Sequence[Token], without: frozenset[int], terms: Sequence[Match] = ()
    ) -> Lattice:
        """Every way to draft one line."""
        steps = list(self._steps(tokens, without, terms))
        spoken = [step for step in steps if step.option.words]
        return Lattice(
            [*spoken, *self._omissions(steps), *self._swaps(tokens, spoken)], self._direction.target.model
        )

    def _steps(
        self, tokens: Sequence[Token], without: frozenset[int], terms: Sequence[Match]
    ) -> Iterator[Step]:
        steps = self._learned_steps(tokens, without)
        return steps_with_terms(steps, terms, tokens, self._candidates) if terms else steps

    def _learned_steps(self, tokens: Sequence[Token], without: frozenset[int]) -> Iterator[Step]:
        if self._revision != self._direction.revision:
            self._revision = self._direction.revision
            self._cached.cache_clear()
        keys = tuple(token.key for token in tokens)
        # An unknown word borrows from other words, whose pairs may be among those left out.
        word_evidence = (self._candidates.evidence((key,), NO_PAIRS) for key in keys if without)
        affected = [not (seen.weight and without.isdisjoint(seen.pair_ids)) for seen in word_evidence]
        for start, (token, opens) in enumerate(zip(tokens, sentence_openers(tokens), strict=True)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(keys)) + 1):
                phrase, single = keys[start:end], end == start + 1
                evidence = self._candidates.evidence(phrase, NO_PAIRS)
                if not single and (not evidence.weight or PLACEHOLDER in phrase):
                    break
                is_name = single and token.text[0].isupper() and not opens and is_word(token.key)
                if any(affected[start:end]) or not without.isdisjoint(evidence.pair_ids):
                    options = self._best_options(phrase, is_name, without)
                else:
                    options = self._cached(phrase, is_name, NO_PAIRS)
                yield from (Step(start, end, option) for option in options)

    def _best_options(self, keys: tuple[str, ...], is_name: bool, without: frozenset[int]) -> list[Option]:
        scored = [
            (float(o.features @ self._estimate), o) for o in self._candidates.options(keys, is_name, without)
        ]
        scored.sort(key=lambda item: -item[0])
        floor = next((score for score, option in scored if option.words), 0) - _MARGIN
        best: dict[tuple[str, ...], Option] = {}
        for score, option in scored:
            if score >= floor:
                best.setdefault(tuple(word.key for word in option.words), option)
        return list(best.values())[:_OPTIONS_PER_PHRASE]

    def _omissions(self, steps: Sequence[Step]) -> Iterator[Step]:
        """An untranslated token joins the next one's options, so that every step has words."""
        omitted = {step.end: step for step in steps if not step.option.words}
        for step in steps:
            if step.start in omitted and step.option.words:
                yield _joined(omitted[step.start], step, 0)

    def _swaps(self, tokens: Sequence[Token], steps: Sequence[Step]) -> Iterator[Step]:
        traits = Traits.of([token.key for token in tokens])
        odds = self._direction.source.word_order.swap_odds(traits).tolist()
        movable = [is_word(token.key) or token.key == NUMBER for token in tokens]
        spans: dict[tuple[int, int], list[Step]] = {}
        for step in steps:
            if all(movable[step.start : step.end]):
                spans.setdefault((step.start, step.end), []).append(step)
        for middle, log_odds in enumerate(odds, 1):
            if log_odds > _LEAST_SWAP_ODDS:
                lefts = [s for size, most in _SWAPPED for s in spans.get((middle - size, middle), ())[:most]]
                rights = [s for size, most in _SWAPPED for s in spans.get((middle, middle + size), ())[:most]]
                for left, right in product(lefts, rights):
                    # Nothing is known about the order of two copied words, such as the parts of a name.
                    if left.option.words[-1].form or right.option.words[0].form:
                        yield _joined(right, left, _SWAP)


def _joined(first: Step, second: Step, features: Floats | float) -> Step:
    start, end = min(first.start, second.start), max(first.end, second.end)
    summed = first.option.features + second.option.features + features
    return Step(start, end, Option(placed((first, second), start), summed))
