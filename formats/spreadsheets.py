"""Tables in any of the forms that a spreadsheet saves: CSV, TSV and XLSX."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import regex

from ..core.errors import InputError
from .tables import Cell, Row, read_rows
from .text import FilePath, decoded, read_bytes, suffix_of, written_whole_bytes

ZIP_START = b"PK\x03\x04"
_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# What a spreadsheet would take for a formula, a number, a date, a time, a truth value or an error.
_CONVERTED = rf"\s*+(?:[=+\-@＝＋－＠]|(?:true|false|#n/a)$|(?=\D*+\d)(?:\P{{L}}|{_MONTH}|[ap]m|[etz])++$)"
_AT_RISK = regex.compile(_CONVERTED, regex.IGNORECASE)
# An apostrophe that is closed again, as in "'=' expected", is the text's own.
_GUARD = regex.compile(rf"^(?:' |'(?![^']*+'(?!\w)))(?=[' ]*+{_CONVERTED})", regex.IGNORECASE)


def read_table(path: FilePath) -> list[Row]:
    """The rows that hold anything. Of a workbook, those of its first sheet that has any."""
    return next(iter(read_sheets(read_bytes(path), path).values()))


def read_sheets(data: bytes, name: FilePath) -> dict[str, list[Row]]:
    """Each sheet's rows, under the words that name it in a message. Delimited text is one sheet."""
    if data.startswith(_OLD_EXCEL_START):
        raise InputError(f"{name} is an old or encrypted Office file; save it as .xlsx or CSV.")
    if data.startswith(ZIP_START):
        from .xlsx import read_workbook

        sheets = {f"{name} (sheet {title})": rows for title, rows in read_workbook(data, name).items()}
    else:
        rows = read_rows(decoded(data, name), str(name))
        sheets = {str(name): [(number, [unguarded(cell) for cell in cells]) for number, cells in rows]}
    if not any(sheets.values()):
        raise InputError(f"{name} is empty.")
    return sheets


def write_table(path: FilePath, rows: Iterable[Sequence[Cell]]) -> None:
    """XLSX or CSV if the suffix says so, else TSV. Text stays text in a spreadsheet; numbers are numbers."""
    with written_whole_bytes(path) as file:
        write_rows(file, rows, suffix_of(path))


def write_rows(file: BinaryIO, rows: Iterable[Sequence[Cell]], suffix: str) -> None:
    if suffix == ".xlsx":
        from .xlsx import write_workbook

        write_workbook(file, rows)
        return
    # Without a byte order mark, Excel garbles a CSV file's accents.
    text = io.TextIOWrapper(file, encoding="utf-8-sig" if suffix == ".csv" else "utf-8", newline="")
    writer = (
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        if suffix == ".csv"
        else csv.writer(text, delimiter="\t", lineterminator="\n")
    )
    writer.writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    text.detach()


def guarded(text: str) -> str:
    """For delimited text: behind an apostrophe, if a spreadsheet would make anything else of it."""
    text = regex.sub(r"\r\n?", "\n", text) if "\r" in text else text
    if not _AT_RISK.match(text) and unguarded(text) == text:
        return text
    return f"'{text}" if unguarded(f"'{text}") == text else f"' {text}"


def unguarded(cell: str) -> str:
    return _GUARD.sub("", cell) if cell.startswith("'") else cell
