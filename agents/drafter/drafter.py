"""A draft translation from the lexicon alone."""

from collections.abc import Collection

from ...stores.lexicon import Direction
from ...stores.lexicon.tokens import is_word, tokenize


class Drafter:
    def __init__(self, direction: Direction) -> None:
        self._direction = direction

    def draft(self, source: str, without: Collection[int] = ()) -> str:
        direction, pieces = self._direction, []
        for token in tokenize(source):
            phrase = (direction.source.vocabulary.id(token.key),)
            found = direction.phrases.evidence(phrase, frozenset(without)).renderings if is_word(token.key) else []
            forms = [direction.target.vocabulary.forms[word] for word in found[0].tokens] if found else [token.text]
            pieces.append((" " if is_word(token.key) else token.space) + " ".join(forms))
        return "".join(pieces).strip()

    def alternatives(self, source: str) -> list[str]:
        return []
