"""Finding a glossary's terms in a text, with no knowledge of its language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..core.glossary import Term
from ..core.words import fold
from .inflection import Likeness, ending_likeness, root_of, roots_of
from .lexicon.tokens import Token, split, tokenize

_HYPHENS = frozenset("-‐‑")
# Where nearly every term opens with a capital, that is its author's habit and marks no names.
_HABIT_SHARE = 0.9

Keys = tuple[str, ...]


class Match(NamedTuple):
    """Terms for the tokens from `start` up to `end`: the preferred one, then its synonyms."""

    start: int
    end: int
    terms: tuple[Term, ...]
    likeness: Likeness


class _Word(NamedTuple):
    place: int
    text: str
    key: str


class TermIndex:
    """Terms turned to one direction. A search takes no longer with more of them."""

    def __init__(self, terms: Sequence[Term] = ()) -> None:
        self._terms: defaultdict[Keys, list[Term]] = defaultdict(list)
        for term in terms:
            self._terms[tuple(filter(None, map(_key, split(term.source))))].append(term)
        self._openings = {keys[:length] for keys in self._terms for length in range(1, len(keys) + 1)}
        self._by_root: defaultdict[str, list[str]] = defaultdict(list)
        for key in dict.fromkeys(key for keys in self._terms for key in keys):
            self._by_root[root_of(key)].append(key)
        initials = [term.source[0] for term in terms if not term.is_kept]
        capitals = sum(map(str.isupper, initials))
        self._is_capitalized = capitals >= _HABIT_SHARE * (capitals + sum(map(str.islower, initials)))

    def __bool__(self) -> bool:
        return bool(self._terms)

    def terms_in(self, text: str) -> tuple[Term, ...]:
        matches = self.find(tokenize(text)) if self else []
        return tuple(dict.fromkeys(term for match in matches for term in match.terms))

    def terms_for(self, phrase: str) -> tuple[Term, ...]:
        """Those for the whole of a phrase."""
        tokens = tokenize(phrase)
        whole = (m.terms for m in self.binding(tokens) if m.end - m.start == len(tokens))
        return next(whole, ())

    def binding(self, tokens: Sequence[Token]) -> list[Match]:
        """Less those that may be another word, which only a model can tell."""
        return [match for match in self.find(tokens) if match.likeness >= Likeness.INFLECTED]

    def find(self, tokens: Sequence[Token]) -> list[Match]:
        """In the order of the text. Of two that overlap, the longer stays, and then the more exact."""
        words = _words(tokens) if self else []
        forms = [self._forms(word.key) for word in words]
        found = [match for start in range(len(words)) for match in self._starting_at(start, words, forms)]
        taken: set[int] = set()
        kept = []
        for match in sorted(found, key=lambda each: (each.start - each.end, -each.likeness)):
            if taken.isdisjoint(places := range(match.start, match.end)):
                taken.update(places)
                kept.append(match)
        return sorted(kept, key=lambda match: match.start)

    def _forms(self, word: str) -> dict[str, Likeness]:
        """The glossary's words that this one may be a form of."""
        keys = (key for root in roots_of(word) for key in self._by_root.get(root, ()))
        return {key: likeness for key in keys if (likeness := ending_likeness(key, word))}

    def _starting_at(
        self, start: int, words: Sequence[_Word], forms: Sequence[dict[str, Likeness]]
    ) -> Iterator[Match]:
        paths: dict[Keys, Likeness] = {(): Likeness.SAME}
        for last in range(start, len(words)):
            paths = {
                (*keys, key): min(so_far, likeness)
                for keys, so_far in paths.items()
                for key, likeness in forms[last].items()
                if (*keys, key) in self._openings
            }
            if not paths:
                return
            for keys, likeness in paths.items():
                if terms := self._fitting(keys, words[start : last + 1], likeness):
                    # Two words in a row seldom resemble a term by chance.
                    sure = max(likeness, Likeness.INFLECTED) if len(keys) > 1 else likeness
                    yield Match(words[start].place, words[last].place + 1, terms, sure)

    def _fitting(self, keys: Keys, words: Sequence[_Word], likeness: Likeness) -> tuple[Term, ...]:
        """The terms whose capitals the text has. Turkey goes before turkey, if the glossary has both."""
        by_capitals: defaultdict[int, list[Term]] = defaultdict(list)
        for term in self._terms.get(keys, ()):
            if term.is_kept and likeness is not Likeness.SAME:
                continue
            is_habit = self._is_capitalized and not term.is_kept
            capitals = [
                theirs.isupper()
                for own, word in zip(_words(tokenize(term.source)), words, strict=True)
                if not (is_habit and own.text.istitle())
                for letter, theirs in zip(own.text, word.text, strict=False)
                if letter.isupper()
            ]
            if all(capitals):
                by_capitals[len(capitals)].append(term)
        return tuple(by_capitals[max(by_capitals)]) if by_capitals else ()


NO_TERMS = TermIndex()


def without_matches(tokens: Sequence[Token], matches: Sequence[Match]) -> str:
    hidden = {place for match in matches for place in range(match.start, match.end)}
    return "".join(token.space + token.text * (place not in hidden) for place, token in enumerate(tokens))


@lru_cache(maxsize=1 << 16)
def _key(piece: str) -> str:
    """Empty for a hyphen inside a word, which writers put in or leave out as they like."""
    text = piece.lstrip()
    if text.startswith("`"):
        return text  # Code, which `fold` would make a quoted word.
    return "" if piece in _HYPHENS else fold(text).strip("'") or text


def _words(tokens: Sequence[Token]) -> list[_Word]:
    return [
        _Word(place, token.text, key)
        for place, token in enumerate(tokens)
        if (key := _key(token.space + token.text))
    ]
