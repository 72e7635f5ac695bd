"""Delimited text, with or without a spreadsheet's quoting."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable

import regex

from ..core.errors import InputError
from .text import MAX_FILE_BYTES, suffix_of

Row = tuple[int, list[str]]
"""A line number and its cells."""
Cell = str | int | float | None
MAX_CELLS = 20_000_000
MAX_ROW_CHARACTERS = 1_000_000

_SEPARATORS = "\t;,|"
_OVERLONG_LINE = re.compile(rf"^.{{{MAX_ROW_CHARACTERS + 1}}}", re.MULTILINE)
_SAMPLE_LINES = 200
_QUOTED_CELL = r'"(?:[^"]|"")*+"'
csv.field_size_limit(MAX_FILE_BYTES)


def read_rows(text: str, name: str) -> list[Row]:
    """The rows that hold anything, with their cells stripped."""
    separator, is_quoted = dialect_of(text, name)
    if not is_quoted:
        return filled(enumerate((line.split("\t") for line in text.split("\n")), 1))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return filled((reader.line_num, cells) for cells in reader)
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {name} has broken quoting ({error}).") from None


def filled(rows: Iterable[Row]) -> list[Row]:
    stripped = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    return [(number, cells) for number, cells in stripped if any(cells)]


def dialect_of(text: str, name: str) -> tuple[str, bool]:
    """The separator, and whether quotation marks are a spreadsheet's."""
    if max(map(text.count, _SEPARATORS)) > MAX_CELLS:
        raise InputError(f"{name} is over the limit of {MAX_CELLS:,} cells; split it.")
    if overlong := _OVERLONG_LINE.search(text):
        line = text.count("\n", 0, overlong.start()) + 1
        raise InputError(f"Line {line} of {name} is over the limit of {MAX_ROW_CHARACTERS:,} characters.")
    separator = _separator(text) or ("," if suffix_of(name) == ".csv" else "\t")
    return separator, separator != "\t" or _is_quoted(text)


def _separator(text: str) -> str | None:
    """The one that cuts the most rows into one same number of columns. Prose holds no tabs, so those win."""
    sample = [line for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]

    widths = {
        separator: Counter(len(row) for row in csv.reader(sample, delimiter=separator, skipinitialspace=True))
        for separator in _SEPARATORS
    }

    def agreement(separator: str) -> float:
        found = widths[separator]
        return max((count / found.total() for width, count in found.items() if width > 1), default=0)

    if 2 * widths["\t"][1] <= widths["\t"].total():
        return "\t"
    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else None


def _is_quoted(text: str) -> bool:
    """Whether a TSV's quotation marks are a spreadsheet's. In a corpus they belong to the sentences."""
    cell = rf'(?:{_QUOTED_CELL}|[^"\t\n]*+)'
    if not regex.fullmatch(rf"{cell}(?:[\t\n]{cell})*+", text):
        return False
    quoted = [cell[1:-1] for cell in regex.findall(_QUOTED_CELL, text)]
    if len({line.count("\t") for line in text.split("\n") if line}) == 1 and any(
        "\n" in cell for cell in quoted
    ):
        return False  # Every line is a whole row, so these are quotations that run over several sentences.
    all_quoted = not regex.sub(_QUOTED_CELL, "", text).strip()
    return all_quoted or any(mark in cell for cell in quoted for mark in '"\t\n')
