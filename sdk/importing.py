"""Taking pairs and monolingual text into a project."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import InputError
from ..core.languages import LanguagePair
from ..core.misalignment import find_slip
from ..core.pairs import Origin, Pair, Side
from ..core.phrasing import counted
from ..formats.parallel import INCOMPLETE, ParallelText, languages_in_name, listed, pairs_in, read_units
from ..formats.text import STANDARD_INPUT, FilePath
from ..formats.units import SOURCE, TARGET, Unit
from ..stores.imports import Imports
from .orientation import apparent_order, apparent_side, seems_english
from .workspace import Workspace

_FROM_PYTHON = "(given in Python)"


@dataclass(frozen=True, slots=True)
class Added:
    added: int
    known: int
    """Already there, or outranked by a correction or a pair of higher origin."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many entries were no usable pair, by reason."""
    swapped: bool = False
    """The file did not name its languages, and had the project's target language first."""
    superseded: int = 0
    """Pairs of earlier files that this one corrects."""

    @property
    def incomplete(self) -> int:
        return self.skipped[INCOMPLETE]

    def __str__(self) -> str:
        skipped = Counter({"already known": self.known}) + self.skipped
        parts = [f"Added {self.added:,}"]
        parts += [f"superseded {counted(self.superseded, 'older pair')}"] * bool(self.superseded)
        parts += [f"skipped {listed(skipped)}"] if skipped else []
        parts += ["read the target language first"] * self.swapped
        return "; ".join(parts) + "."


def origin_named(name: str) -> Origin:
    if name not in (Origin.HUMAN, Origin.TEACHER):
        raise InputError(f"Unknown origin {name!r}; choose human or teacher.")
    return Origin(name)


def side_of(workspace: Workspace, language: str) -> Side:
    source, target = workspace.languages.source, workspace.languages.target
    fits = source.closeness(language), target.closeness(language)
    if not any(fits):
        raise InputError(f"This project has {source.code} and {target.code}, not {language!r}.")
    return Side.SOURCE if fits[0] >= fits[1] else Side.TARGET


def add_file(
    workspace: Workspace,
    path: FilePath,
    target_path: FilePath | None,
    origin: Origin,
    reverse: bool,
    keep_best: float | None = None,
    force: bool = False,
) -> Added:
    """With `force`, the file is taken as it stands: it is neither checked nor turned."""
    languages = workspace.languages
    text = pairs_in(read_units(path, target_path, languages), path, languages, origin)
    swapped = reverse and not text.by_language
    if not force:
        rows = [(pair.source, pair.target) for pair in text.pairs]
        _check_alignment(
            rows, text.lines, f"{path} and {target_path} seem" if target_path else f"{path} seems"
        )
        first = apparent_order(workspace, rows)
        if not text.by_language:
            swapped = reverse or (first or _order_in_names(workspace, path, target_path)) is Side.TARGET
        else:
            _check_labels(text, first, languages, path)
    original = text.original.other if swapped else text.original
    return _store(workspace, _name(path), text, swapped, original, keep_best)


def add_rows(
    workspace: Workspace,
    rows: Sequence[tuple[str, str]],
    origin: Origin,
    swapped: bool,
    keep_best: float | None = None,
) -> Added:
    units = (Unit({SOURCE: first, TARGET: second}) for first, second in rows if first or second)
    text = pairs_in(units, "the list", workspace.languages, origin)
    return _store(workspace, _FROM_PYTHON, text, swapped, None, keep_best)


def add_text(
    workspace: Workspace, lines: Sequence[str], language: str | None, path: FilePath | None = None
) -> Added:
    texts = [line for line in lines if line]
    side = side_of(workspace, language) if language else apparent_side(workspace, texts) or Side.TARGET
    added = Imports(workspace.record.database).add_texts(_name(path) if path else _FROM_PYTHON, texts, side)
    return Added(added, len(texts) - added)


def _store(
    workspace: Workspace,
    name: str,
    text: ParallelText,
    swapped: bool,
    original: Side | None,
    keep_best: float | None,
) -> Added:
    pairs: Sequence[Pair] = [pair.reversed() for pair in text.pairs] if swapped else text.pairs
    if keep_best is not None:
        from .features import best_share

        pairs = best_share(workspace, pairs, keep_best)
    skipped = text.skipped + Counter({"ranked too low": len(text.pairs) - len(pairs)})
    taken = Imports(workspace.record.database).add(name, pairs, original)
    return Added(taken.added, len(pairs) - taken.added, skipped, swapped, taken.superseded)


def _check_alignment(rows: Sequence[tuple[str, str]], lines: Sequence[int], subject: str) -> None:
    if all(lines) and (slip := find_slip(rows)):
        sign = (
            f"one side runs {counted(abs(slip.shift), 'line')} ahead of the other"
            if slip.shift
            else "the lengths of the two sides have nothing in common"
        )
        raise InputError(
            f"{subject} misaligned from about line {lines[slip.row]:,}: {sign};"
            " mend that, or add it with --force."
        )


def _check_labels(text: ParallelText, first: Side | None, languages: LanguagePair, path: FilePath) -> None:
    if first is Side.TARGET:
        raise InputError(
            f"In {path}, the text labelled {languages.source.name} seems to be {languages.target.name},"
            " and the other way round; swap the labels, or add it with --force."
        )
    if text.assumed:
        assumed = getattr(languages, text.assumed)
        if not assumed.matches("en") and seems_english([getattr(pair, text.assumed) for pair in text.pairs]):
            raise InputError(
                f"One side of {path} names no language and seems to be English;"
                f" if it is {assumed.name}, add it with --force."
            )


def _order_in_names(workspace: Workspace, path: FilePath, target_path: FilePath | None) -> Side:
    languages = workspace.languages
    named = languages_in_name(path, languages)[-2:]
    if target_path is not None:
        named = named[-1:] + languages_in_name(target_path, languages)[-1:]
    return Side.TARGET if named == [languages.target, languages.source] else Side.SOURCE


def _name(path: FilePath) -> str:
    if path == STANDARD_INPUT:
        return "(standard input)"
    return str(Path(path).resolve()).encode(errors="replace").decode()
