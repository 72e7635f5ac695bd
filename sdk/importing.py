"""Taking pairs and monolingual text into a project."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.errors import InputError
from ..core.pairs import Origin, Pair, Side
from ..core.words import words
from ..formats.parallel import languages_in_name, read_parallel
from ..formats.text import FilePath
from .workspace import Workspace

_SAMPLE = 300
_FEWEST_WORDS = 30
_CLEAR_MAJORITY = 4


@dataclass(frozen=True, slots=True)
class Added:
    added: int
    known: int
    """Already there, or outranked by a pair of higher origin."""
    incomplete: int = 0
    """Rows with one side empty."""
    swapped: bool = False
    """The file had the project's target language first."""

    def __str__(self) -> str:
        skipped = [f"{self.known:,} already known"] * bool(self.known)
        skipped += [f"{self.incomplete:,} with one side empty"] * bool(self.incomplete)
        return (
            f"Added {self.added:,}"
            + (f"; skipped {' and '.join(skipped)}" if skipped else "")
            + ("; read the target language first." if self.swapped else ".")
        )


def origin_named(name: str) -> Origin:
    if name not in (Origin.HUMAN, Origin.TEACHER):
        raise InputError(f"Unknown origin {name!r}; choose human or teacher.")
    return Origin(name)


def side_of(workspace: Workspace, language: str) -> Side:
    languages = workspace.languages
    for side, own in ((Side.SOURCE, languages.source), (Side.TARGET, languages.target)):
        if own.matches(language):
            return side
    raise InputError(
        f"This project has {languages.source.code} and {languages.target.code}, not {language!r}."
    )


def add_file(
    workspace: Workspace, path: FilePath, target_path: FilePath | None, origin: Origin, reverse: bool
) -> Added:
    text = read_parallel(path, target_path, workspace.languages)
    swapped = not text.by_language and (reverse or _is_swapped(workspace, text.rows, path, target_path))
    return add_rows(workspace, text.rows, origin, swapped)


def add_rows(workspace: Workspace, rows: Sequence[tuple[str, str]], origin: Origin, swapped: bool) -> Added:
    pairs = [Pair(first, second, origin) for first, second in rows if first and second]
    if not pairs:
        raise InputError("Nothing to add: no row has text on both sides.")
    added = workspace.record.pairs.add(pair.reversed() if swapped else pair for pair in pairs)
    return Added(added, len(pairs) - added, sum(map(any, rows)) - len(pairs), swapped)


def add_text(workspace: Workspace, lines: Sequence[str], language: str | None) -> Added:
    texts = [line for line in lines if line]
    side = side_of(workspace, language) if language else _apparent_side(workspace, texts) or Side.TARGET
    added = workspace.record.pairs.add_monolingual(texts, side)
    return Added(added, len(texts) - added)


def _is_swapped(
    workspace: Workspace, rows: Sequence[tuple[str, str]], path: FilePath, target_path: FilePath | None
) -> bool:
    """The pool's own words tell the two languages apart. In a new project, only the files' names can."""
    first, second = (_apparent_side(workspace, [row[column] for row in rows]) for column in (0, 1))
    if first and second and first is not second:
        return first is Side.TARGET
    languages = workspace.languages
    named = languages_in_name(path, languages)[-2:]
    if target_path is not None:
        named = named[-1:] + languages_in_name(target_path, languages)[-1:]
    return named == [languages.target, languages.source]


def _apparent_side(workspace: Workspace, texts: Sequence[str]) -> Side | None:
    """The side of the pool whose words these texts clearly share."""
    known = workspace.record.pairs.first_trusted(_SAMPLE)
    sources, targets = ({word for pair in known for word in words(getattr(pair, side))} for side in Side)
    found = [
        word for text in texts[:_SAMPLE] for word in words(text) if (word in sources) != (word in targets)
    ]
    as_source = sum(word in sources for word in found)
    fewer, more = sorted((as_source, len(found) - as_source))
    if more < max(_FEWEST_WORDS, _CLEAR_MAJORITY * fewer):
        return None
    return Side.SOURCE if as_source == more else Side.TARGET
