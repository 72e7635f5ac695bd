"""Writing a path's words out, with the capitals, spaces and digits that source and target call for."""

from collections.abc import Sequence
from itertools import cycle

from ...stores.lexicon import Direction
from ...stores.lexicon.tokens import (
    NUMBER,
    PLACEHOLDER,
    STRAIGHT_QUOTES,
    Token,
    ends_sentence,
    is_unspaced,
    is_word,
    with_digits,
)
from ...stores.lexicon.vocabulary import UNKNOWN
from .options import Word

_SURE_HABIT = 0.4
_LONGEST_PARTICLE = 2
_AS_IN_SOURCE = STRAIGHT_QUOTES | {PLACEHOLDER}


def sentence_openers(tokens: Sequence[Token]) -> list[bool]:
    """Whether each token is the first word or number of a sentence."""
    openers, waiting = [], True
    for token in tokens:
        counts = is_word(token.key) or token.key == NUMBER
        openers.append(waiting and counts)
        waiting = ends_sentence(token.key) or (waiting and not counts)
    return openers


class Writer:
    def __init__(self, direction: Direction, source: Sequence[Token]) -> None:
        self._direction, self._source = direction, source
        self._typography = direction.target.typography
        self._openers = sentence_openers(source)
        words = [token.text for token in source if is_word(token.key)]
        self._shouts = len(words) > 1 and all(word.isupper() for word in words)

    def write(self, words: Sequence[Word]) -> str:
        """Origins count from the start of the source."""
        pieces, capital, keys = [], self._opens_with_capital(0), _with_quotes_as_brackets(words)
        for place, word in enumerate(words):
            form = self._form(word)
            if is_word(word.key):
                form = form.upper() if self._shouts else _capitalized(form) if capital else form
            if ends_sentence(word.key):
                capital = word.origin is not None and self._opens_with_capital(word.origin + 1)
            elif is_word(word.key) or word.key == NUMBER or (word.key == PLACEHOLDER and form[0] != "<"):
                capital = False
            if place:
                habit = self._typography.space_probability(keys[place - 1], keys[place])
                pieces.append(self._space(words[place - 1], word, habit))
            pieces.append(form)
        return "".join(pieces)

    def _opens_with_capital(self, start: int) -> bool:
        for place in range(start, len(self._source)):
            if self._openers[place]:
                initial = self._source[place].text[0]
                return initial.isupper() or (not initial.islower() and self._typography.capitalizes)
        return False

    def _form(self, word: Word) -> str:
        if word.origin is None:
            return word.form
        token = self._source[word.origin]
        return self._cased(word, token, self._openers[word.origin]) if word.form else self._copied(token)

    def _copied(self, token: Token) -> str:
        if token.key == NUMBER:
            return with_digits(token.text, self._typography.zero) if self._typography.zero else token.text
        vocabulary = self._direction.target.vocabulary
        known = vocabulary.id(token.key)
        if known == UNKNOWN or is_word(token.key) or token.key in _AS_IN_SOURCE:
            return token.text
        # A mark may have another width in the target, as the Chinese comma has.
        return vocabulary.forms[known]

    def _cased(self, word: Word, token: Token, opens_sentence: bool) -> str:
        """The word's usual form, unless its source token departs from its own."""
        vocabulary = self._direction.source.vocabulary
        known = vocabulary.id(token.key)
        usual = token.key if known == UNKNOWN else vocabulary.forms[known]
        if token.text.upper() == token.text.lower():
            # A script without capitals hides names; a word that neither language has shown is likely one.
            unknown = self._direction.target.vocabulary.id(word.key) == UNKNOWN
            return _capitalized(word.form) if unknown and known == UNKNOWN else word.form
        if token.text.islower():
            return word.form if usual.islower() else word.form.lower()
        if word.key == token.key and not opens_sentence:
            return token.text
        if token.text.isupper() and len(token.text) > 1 and not usual.isupper():
            return word.form.upper()
        is_name = usual.islower() and not opens_sentence
        return _capitalized(word.form) if is_name and len(word.key) > _LONGEST_PARTICLE else word.form

    def _space(self, before: Word, after: Word, habit: float) -> str:
        in_source = self._source_space(before, after)
        if in_source is not None and not _AS_IN_SOURCE.isdisjoint((before.key, after.key)):
            return in_source
        if after.spaced is not None and (before.form or after.form):
            return " " * after.spaced
        if in_source is not None and abs(habit - 0.5) < _SURE_HABIT:
            return in_source
        return (in_source or " ") * (habit > 0.5)

    def _source_space(self, before: Word, after: Word) -> str | None:
        """The source's spacing beside a copied mark or slot, or between two copies."""
        for word, other, side in ((after, before, 0), (before, after, 1)):
            if word.form or word.origin is None or not 0 < (gap := word.origin + side) < len(self._source):
                continue
            neighbour = gap - 1 + side
            if other.origin == neighbour and not other.form:
                return self._source[gap].space
            comparable = is_unspaced(self._source[neighbour].key) == is_unspaced(other.key)
            if (
                comparable
                and not is_word(word.key)
                and is_word(other.key) == is_word(self._source[neighbour].key)
            ):
                return self._source[gap].space
        return None


def _with_quotes_as_brackets(words: Sequence[Word]) -> list[str]:
    """The words' keys. Straight quotation marks open and close by turns, and are spaced as brackets are."""
    brackets = {quote: cycle("()") for quote in STRAIGHT_QUOTES}
    return [next(brackets[word.key]) if word.key in brackets else word.key for word in words]


def _capitalized(form: str) -> str:
    """Forms such as iPhone keep their own capitals."""
    return form[0].title() + form[1:] if form.islower() else form
