"""The spreadsheet that a speaker corrects and hands back."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from .columns import cell, plain
from .spreadsheets import read_table, write_table
from .text import FilePath

ID_HEADING = "review id"
_HEADINGS = (ID_HEADING, "source", "target", "approved")
_ADVICE = "Correct the target, or put x under approved if it is right. Other rows stay machine output."
_SUFFIXES = (".xlsx", ".csv", ".tsv")
_ANSWERS = {
    **dict.fromkeys(("x", "×", "✓", "✔", "y", "yes", "ok", "true", "1", "approved"), True),
    **dict.fromkeys(("n", "no", "rejected"), False),
    # An unticked box is saved as one of these.
    **dict.fromkeys(("", "-", "0", "false"), None),
}


@dataclass(frozen=True, slots=True)
class SheetRow:
    place: str
    id: str
    source: str
    target: str
    approved: bool | None


def write_sheet(path: FilePath, rows: Iterable[tuple[str, str, str, str]]) -> None:
    """Each row is an id, a source, its translation and the judge's doubts."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"A review sheet is an .xlsx, .csv or .tsv file, not {path}.")
    body = [[*texts, "", doubts, ""] for *texts, doubts in rows]
    write_table(path, [[*_HEADINGS, "doubts", _ADVICE], *body])


def is_sheet(path: FilePath) -> bool:
    try:
        rows = read_table(path) if Path(path).suffix.lower() in _SUFFIXES else []
    except InputError:
        return False
    return any(ID_HEADING in map(plain, cells) for _, cells in rows)


def read_sheet(path: FilePath) -> list[SheetRow]:
    columns: list[int] = []
    rows = []
    for number, cells in read_table(path):
        place, headings = f"Line {number} of {path}", list(map(plain, cells))
        if set(_HEADINGS) <= set(headings):
            columns = list(map(headings.index, _HEADINGS))
        elif columns:
            id_, source, target, answer = (cell(cells, column) for column in columns)
            if answer.casefold() not in _ANSWERS:
                raise InputError(f"{place} has {answer!r} under approved; write x, no or nothing.")
            if source or target:
                rows.append(SheetRow(place, id_, source, target, _ANSWERS[answer.casefold()]))
    if not columns:
        raise InputError(f"{path} is no review sheet: it lacks the headings {', '.join(_HEADINGS)}.")
    return rows
