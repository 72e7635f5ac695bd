"""What a table's columns hold, by their headings."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..core.languages import Language, LanguagePair
from .tables import Row

STATUS_HEADING = "status"
NEEDS_REVIEW = "needs review"
"""What Everglot writes in the status column of a row that it has filled."""
YES = frozenset({"yes", "y", "true", "1", "x", "✓"})

_HEADER_SEARCH_ROWS = 20
_FILLERS = {"text", "string", "segment", "sentence", "term", "terms", "word", "phrase"}
_SOURCE_WORDS = {"source", "src", "original", "msgid", "headword"}
_TARGET_WORDS = {"target", "tgt", "trg", "translation", "translated", "reference", "msgstr"}
_UNREVIEWED = re.compile(
    r"needs? \w+|(not|to|in|for) (be )?(review|approv|translat|check)|un(review|approv|confirm|check|translat)"
    r"|(fuzzy|draft|machine|mt|new|initial|pending|rejected|failed)\b"
)


@dataclass(frozen=True, slots=True)
class Columns:
    headings: Sequence[str]
    source: int
    target: int
    by_language: bool
    """The headings named the languages, so the sides are certain. Otherwise they are in the file's order."""

    def named(self, *names: str) -> int | None:
        """The first other column with one of these headings, which are given in plain lower-case words."""
        others = {plain(h): i for i, h in reversed(list(enumerate(self.headings))) if self._is_other(i)}
        return next((others[name] for name in names if name in others), None)

    @property
    def context(self) -> int | None:
        return self.named("context", "msgctxt")

    @property
    def note(self) -> int | None:
        return self.named(
            "note", "notes", "comment", "comments", "developer comments", "definition", "description"
        )

    @property
    def status(self) -> int | None:
        """The column "status", or one such as "Friulian status" where there are several languages."""
        owners = [plain(self.headings[i]) for i in (self.target, self.source) if i < len(self.headings)]
        return self.named(*(f"{owner} status" for owner in owners), "status", "review status", "state")

    def _is_other(self, column: int) -> bool:
        return column not in (self.source, self.target)


def find_header(rows: Sequence[Row], languages: LanguagePair) -> tuple[int, Columns] | None:
    """The position in `rows` of the header, which may stand under a title, and what it says."""
    for index, (_, cells) in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        if columns := find_columns(cells, languages):
            return index, columns
    return None


def find_columns(headings: Sequence[str], languages: LanguagePair) -> Columns | None:
    source, target = (language_column(headings, each) for each in (languages.source, languages.target))
    if source is not None and target is not None and source != target:
        return Columns(headings, source, target, by_language=True)
    first, second = role_column(headings, _SOURCE_WORDS), role_column(headings, _TARGET_WORDS)
    if first is None and (second is not None or (source is None) != (target is None)):
        first = role_column(headings, ())
    if first is not None and second is not None:
        return Columns(headings, first, second, by_language=False)
    # One language by name and the other by role, as in "English" and "Translation".
    other = first if second is None else second
    if other is None or (source is None) == (target is None) or other in (source, target):
        return None
    return Columns(headings, other if source is None else source, other if target is None else target, True)


def language_column(headings: Sequence[str], language: Language) -> int | None:
    """The column that is headed by this language, as in "EN-GB", "Source (English)" or "text_en"."""

    def closeness(heading: str) -> float:
        words = [word for word in plain(heading).split() if word not in _FILLERS | _SOURCE_WORDS | _TARGET_WORDS]
        found = language.closeness(heading) or language.closeness(" ".join(words))
        # "ID" and "No" head row numbers far more often than Indonesian and Norwegian.
        return found / 10 if words in (["id"], ["no"]) else found

    scores = [closeness(heading) for heading in headings]
    return scores.index(max(scores)) if any(scores) else None


def role_column(headings: Sequence[str], role: Collection[str]) -> int | None:
    """The column headed by a word for this role; with no role, by a bare word such as "Text" or "Term"."""
    for column, heading in enumerate(headings):
        words = plain(heading).split()
        rest = [word for word in words if word not in _FILLERS]
        if words and (len(rest) == 1 and rest[0] in role if role else not rest):
            return column
    return None


def needs_review(status: str) -> bool:
    return bool(_UNREVIEWED.match(plain(status)))


def cell(cells: Sequence[str], column: int | None) -> str:
    """Empty where there is no such column, or the row ends before it."""
    return cells[column] if column is not None and column < len(cells) else ""


def plain(heading: str) -> str:
    """In lower-case words: "source string" for sourceString, SOURCE_STRING or "Source string:"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()))
