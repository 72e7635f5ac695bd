"""Excel workbooks, as rows of text."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from ..core.errors import InputError
from .tables import MAX_CELLS, Cell, Row, filled
from .text import MAX_LINES, FilePath, check_size
from .xml import parse_xml

_COLUMN_WIDTH = 45
_TEXT_FORMAT = "@"
# The format spells a character that XML cannot hold as _x000B_, and openpyxl leaves that to its callers.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@contextmanager
def opened_workbook(data: bytes, name: FilePath, **options: bool) -> Iterator[openpyxl.Workbook]:
    """`openpyxl.load_workbook`, within the limits. An error inside the block is the file's fault."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(part.file_size for part in archive.infolist()), name)
            for part in archive.infolist():
                if part.filename.endswith((".xml", ".rels")):
                    with archive.open(part) as file:
                        parse_xml(file.read(part.file_size), name)
        with warnings.catch_warnings(action="ignore"):
            yield openpyxl.load_workbook(io.BytesIO(data), **options)
    except (InputError, MemoryError):
        raise
    except Exception:  # openpyxl has no error of its own: a damaged file raises any of a dozen.
        raise InputError(f"{name} is no readable Excel workbook; save it again as .xlsx or CSV.") from None


def read_workbook(data: bytes, name: FilePath) -> dict[str, list[Row]]:
    """The visible sheets that hold anything, by title. A formula gives the value that it last showed."""
    with opened_workbook(data, name, read_only=True, data_only=True) as book:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sheets = {sheet.title: filled(_rows(sheet, name)) for sheet in visible}
    return {title: rows for title, rows in sheets.items() if rows}


def _rows(sheet: Any, name: FilePath) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size, and rows past it would be lost.
    size = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        size += len(cells)
        if size > MAX_CELLS or number > MAX_LINES:
            raise InputError(f"{name} is over the limit of {MAX_CELLS:,} cells; split it.")
        yield number, [cell_text(cell) for cell in cells]


def cell_text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, str):
        return re.sub(r"\r\n?", "\n", _ESCAPE.sub(lambda found: chr(int(found[1], 16)), value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value * 100:.15g}%" if cell.number_format.endswith("%") else f"{value:.15g}"
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)


def set_text(cell: Any, text: str) -> None:
    """Text that stays text, also when the cell is edited."""
    cell.value = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    cell.data_type = "s"
    cell.number_format = _TEXT_FORMAT


def write_workbook(file: BinaryIO, rows: Iterable[Sequence[Cell]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")

    def as_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet)
        set_text(cell, text)
        cell.alignment = wrapped
        return cell

    for number, row in enumerate(rows):
        for column in range(len(row) if number == 0 else 0):
            sheet.column_dimensions[get_column_letter(column + 1)].width = _COLUMN_WIDTH
        sheet.append([as_cell(value) if isinstance(value, str) else value for value in row])
    book.save(file)
