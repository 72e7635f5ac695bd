"""What a table's columns hold, by their headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..core.languages import Language, LanguagePair, is_language
from .tables import Row

STATUS_HEADING = "status"
NEEDS_REVIEW = "needs review"
"""What Everglot writes in the status column of a row that it has filled."""
YES = frozenset({"yes", "y", "true", "1", "x", "✓"})

HEADER_SEARCH_ROWS = 20
_FILLERS = ("text", "string", "segment", "sentence", "term", "terms", "word", "phrase")
SOURCE_WORDS = ("source", "src", "original", "msgid", "headword")
_TARGET_WORDS = ("target", "tgt", "trg", "translation", "translated", "msgstr", "reference")
_NOTE_HEADINGS = ("note", "notes", "comment", "comments", "developer comments", "definition", "description")
_MACHINE = re.compile(r"n?mt($| [a-z])|machine($| translat)")
_FORBIDDEN = re.compile(
    r"deprecated|superseded|forbidden|obsolete|rejected|not ?recommended|do not use|avoid"
)
_DO_NOT_TRANSLATE = re.compile(r"(x )?(dnt|(do ?not|don t|no|never) ?translate|(non|not|un) ?translatable)")
_UNREVIEWED = re.compile(
    r"needs? \w+|((not|to|in|for) (be )?|un)(review|approv|confirm|check|translat)"
    r"|(fuzzy|draft|machine|n?mt|pending|rejected|failed)\b|(new|initial)$"
)


@dataclass(frozen=True)
class Columns:
    headings: Sequence[str]
    source: int
    target: int
    by_language: bool
    """The headings named the languages, so the sides are certain. Otherwise they are in the file's order."""

    def named(self, *names: str) -> int | None:
        """The first other column with one of these headings, which are given in plain lower-case words."""
        return next((self._others[name] for name in names if name in self._others), None)

    @cached_property
    def context(self) -> int | None:
        return self.named("context", "msgctxt")

    @cached_property
    def note(self) -> int | None:
        return self.named(*_NOTE_HEADINGS)

    @cached_property
    def status(self) -> int | None:
        """The column "status", or one such as "Friulian status" where there are several languages."""
        owners = [plain(self.headings[i]) for i in (self.target, self.source) if i < len(self.headings)]
        return self.named(*(f"{owner} status" for owner in owners), "status", "review status", "state")

    @cached_property
    def _others(self) -> dict[str, int]:
        numbered = reversed(list(enumerate(self.headings)))
        return {plain(heading): i for i, heading in numbered if i not in (self.source, self.target)}


def find_header(rows: Sequence[Row], languages: LanguagePair) -> tuple[int, Columns] | None:
    """The position in `rows` of the header, which may stand under a title, and what it says."""
    for index, (_, cells) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        if columns := find_columns(cells, languages):
            return index, columns
    return None


def find_columns(headings: Sequence[str], languages: LanguagePair) -> Columns | None:
    source, target = (language_column(headings, each) for each in (languages.source, languages.target))
    if source is not None and target is not None and source != target:
        return Columns(headings, source, target, by_language=True)
    first, second = role_column(headings, SOURCE_WORDS), role_column(headings, _TARGET_WORDS)
    # In "text, translation, source", the last says where the text is from.
    bare = role_column(headings, ())
    if first is None or (bare is not None and second is not None and bare < second < first):
        first = bare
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
        label = _language_label(heading)
        found = language.closeness(heading) or language.closeness(label)
        # "ID" and "No" head row numbers far more often than Indonesian and Norwegian.
        return found / 10 if label in ("id", "no") else found

    scores = [closeness(heading) for heading in headings]
    return scores.index(max(scores)) if any(scores) else None


def is_header(cells: Sequence[str], languages: LanguagePair) -> bool:
    """Whether a row that does not head both languages' columns is a header all the same."""
    texts = {plain(text): text for text in cells if text}
    usual = texts.keys() & {*_FILLERS, *SOURCE_WORDS, *_TARGET_WORDS, *_NOTE_HEADINGS, "context", "key", "id"}
    named = {
        label for label, text in texts.items() if is_language(text) or is_language(_language_label(text))
    }
    is_ours = any(language_column(cells, each) is not None for each in (languages.source, languages.target))
    # Many short words are also some language's code, so two of those prove nothing.
    return len(usual | named) > 1 and (is_ours or len(usual) > 1 or len(named) > 2)


def _language_label(heading: str) -> str:
    others = (*_FILLERS, *SOURCE_WORDS, *_TARGET_WORDS)
    return " ".join(word for word in plain(heading).split() if word not in others)


def role_column(headings: Sequence[str], role: Sequence[str]) -> int | None:
    """The column headed by the earliest of a role's words; with no role, by a bare "Text" or "Term"."""
    rests = [
        " ".join(word for word in words if word not in _FILLERS) if words else None
        for words in (plain(heading).split() for heading in headings)
    ]
    return next((rests.index(word) for word in role or [""] if word in rests), None)


def needs_review(status: str) -> bool:
    return bool(_UNREVIEWED.match(plain(status)))


def is_machine(origin: str) -> bool:
    """Another tool's word for machine translation, in a field that may as well name a book or a site."""
    return bool(_MACHINE.match(plain(origin)))


def is_forbidden(status: str) -> bool:
    return bool(_FORBIDDEN.search(plain(status)))


def is_kept(heading: str, value: str) -> bool:
    """Whether a glossary's field, under its `plain` heading, says that the term is not to be translated."""
    if _DO_NOT_TRANSLATE.fullmatch(heading) or heading == "read only":
        return value.strip().lower() in YES or bool(_DO_NOT_TRANSLATE.fullmatch(plain(value)))
    if heading in ("translate", "translatable"):
        return value.strip().lower() in ("no", "n", "false", "0")
    return bool(_DO_NOT_TRANSLATE.fullmatch(plain(value))) or (
        heading.endswith("flags") and "read-only" in value
    )


def cell(cells: Sequence[str], column: int | None) -> str:
    """Empty where there is no such column, or the row ends before it."""
    return cells[column] if column is not None and column < len(cells) else ""


@lru_cache(maxsize=1024)
def plain(heading: str) -> str:
    """In lower-case words: "source string" for sourceString, SOURCE_STRING or "Source string:"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()))
