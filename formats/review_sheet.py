"""The spreadsheet that a speaker corrects and hands back."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from .columns import cell, plain
from .spreadsheets import read_sheets, write_table
from .tables import Row
from .text import FilePath, read_bytes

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
        sheets = read_sheets(read_bytes(path), path) if Path(path).suffix.lower() in _SUFFIXES else {}
    except InputError:
        return False
    return any(ID_HEADING in map(plain, cells) for rows in sheets.values() for _, cells in rows)


def read_sheet(path: FilePath) -> list[SheetRow]:
    """The rows under the headings, on whichever of a workbook's sheets they stand."""
    found = [_rows(name, rows) for name, rows in read_sheets(read_bytes(path), path).items()]
    if all(rows is None for rows in found):
        raise InputError(f"{path} is no review sheet: it lacks one of the headings {', '.join(_HEADINGS)}.")
    return [row for rows in found for row in rows or ()]


def _rows(name: str, rows: Iterable[Row]) -> list[SheetRow] | None:
    columns: list[int] = []
    found = []
    for number, cells in rows:
        place, headings = f"Line {number} of {name}", list(map(plain, cells))
        if set(_HEADINGS) <= set(headings):
            columns = list(map(headings.index, _HEADINGS))
        elif columns:
            id_, source, target, answer = (cell(cells, column) for column in columns)
            if answer.casefold() not in _ANSWERS:
                raise InputError(f"{place} has {answer!r} under approved; write x, no or nothing.")
            if source or target:
                found.append(SheetRow(place, id_, source, target, _ANSWERS[answer.casefold()]))
    return found if columns else None
