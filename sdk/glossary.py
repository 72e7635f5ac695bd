"""A project's glossary: terms that must be translated one way, or not at all."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.glossary import Term
from ..core.pairs import Side
from ..core.phrasing import counted
from ..core.segments import checked_segment, checked_segments
from ..formats.text import FilePath

if TYPE_CHECKING:
    from .workspace import Workspace

MAX_TERM_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class TermsChanged:
    added: int = 0
    known: int = 0
    removed: int = 0
    """Also those that gave way to a new translation of their source."""
    incomplete: int = 0
    too_long: int = 0

    def __str__(self) -> str:
        if self == TermsChanged(removed=self.removed):
            return f"Removed {counted(self.removed, 'term')}."
        others = {
            "already known": self.known,
            "replaced": self.removed,
            "skipped for an empty side": self.incomplete,
            f"skipped for having over {MAX_TERM_CHARACTERS} characters": self.too_long,
        }
        details = "".join(f"; {number:,} {what}" for what, number in others.items() if number)
        return f"Added {counted(self.added, 'term')}{details}."


class Glossary:
    """Terms serve both directions. `reverse` says that a call names the project's target language first.

    Terms that are added together with one source are synonyms, and they replace that source's earlier terms.
    """

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._table = workspace.record.glossary

    def add(self, file: FilePath, reverse: bool = False) -> TermsChanged:
        """Add the terms in a table or a TBX file."""
        from ..formats.term_lists import read_terms

        return self._add(list(read_terms(file, self._workspace.languages, reverse)), reverse)

    def add_terms(self, pairs: Iterable[Term | Sequence[str]], reverse: bool = False) -> TermsChanged:
        """Each is a `Term`, (source, target) or (source, target, note)."""
        terms = [_as_term(pair, f"Term {number}") for number, pair in enumerate(pairs, 1)]
        return self._add([term.reversed() for term in terms] if reverse else terms, reverse)

    def keep(self, words: Sequence[str]) -> TermsChanged:
        """Add words or phrases that must not be translated."""
        return self._add([Term(word, word) for word in checked_segments(words, "Term")], reverse=False)

    def terms(self, reverse: bool = False) -> list[Term]:
        return self._table.terms(reverse)

    def remove(self, words: Sequence[str], reverse: bool = False) -> TermsChanged:
        """Remove the terms with these sources: all of them, or none if one is unknown."""
        wanted, side = [_tidy(word) for word in checked_segments(words, "Term")], _first_side(reverse)
        with self._workspace.record.database.transaction():
            removed = self._table.replace(wanted, side)
            if unknown := set(wanted) - {getattr(term, side) for term in removed}:
                raise InputError(
                    f"The glossary has no {side} term {min(unknown)!r}; `everglot glossary` lists them."
                )
        return TermsChanged(removed=len(removed))

    def clear(self) -> TermsChanged:
        return self.remove([term.source for term in self.terms()])

    def _add(self, given: Sequence[Term], reverse: bool) -> TermsChanged:
        tidy = [Term(_tidy(term.source), _tidy(term.target), _tidy(term.note)) for term in given]
        complete = [term for term in tidy if term.source and term.target]
        short = [term for term in complete if max(len(term.source), len(term.target)) <= MAX_TERM_CHARACTERS]
        if not short:
            raise InputError(
                f"There are no terms to add: each needs two sides of 1 to {MAX_TERM_CHARACTERS} characters."
            )
        terms: dict[tuple[str, str], Term] = {}
        for term in short:
            terms.setdefault((term.source, term.target), term)
        side = _first_side(reverse)
        old = self._table.replace({getattr(term, side) for term in short}, side, list(terms.values()))
        stayed = sum((term.source, term.target) in terms for term in old)
        added = len(terms) - stayed
        return TermsChanged(
            added,
            len(short) - added,
            len(old) - stayed,
            len(tidy) - len(complete),
            len(complete) - len(short),
        )


def _first_side(reverse: bool) -> Side:
    return Side.TARGET if reverse else Side.SOURCE


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _as_term(pair: Term | Sequence[str], place: str) -> Term:
    fields = (pair.source, pair.target, pair.note) if isinstance(pair, Term) else pair
    if not isinstance(fields, tuple | list) or len(fields) not in (2, 3):
        raise InputError(f"{place} is not (source, target) or (source, target, note).")
    return Term(*(checked_segment(field, place) for field in fields))
