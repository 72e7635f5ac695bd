"""Tables and JSON lines, as rows whose columns are known."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..core.errors import InputError
from ..core.languages import LanguagePair
from ..core.segments import checked_segment
from .columns import NEEDS_REVIEW, STATUS_HEADING, Columns, cell, find_columns, find_header, is_header
from .review_sheet import ID_HEADING
from .spreadsheets import ZIP_START, read_sheets
from .tables import MAX_CELLS, Row
from .text import FilePath, decoded, suffix_of
from .units import SOURCE, TARGET

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_START = re.compile(rb'[\xef\xbb\xbf\s]*\{\s*"')
_TITLE_ROWS = 2


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    cells: Sequence[str]
    columns: Columns | None
    """None on a sheet that is not about the two languages."""

    def at(self, column: int | None) -> str:
        return cell(self.cells, column)

    def named(self, *headings: str) -> str:
        return self.at(self.columns.named(*headings)) if self.columns else ""

    def texts(self, languages: LanguagePair) -> dict[str, str]:
        """As a unit's: by language where the file names them, in the order of its columns."""
        if self.columns is None:
            return {}
        source, target = self.columns.source, self.columns.target
        if self.columns.by_language:
            labelled = sorted([(source, languages.source.code), (target, languages.target.code)])
            return {label: self.at(column) for column, label in labelled}
        return {
            self.named("source lang", "source language", "src lang") or SOURCE: self.at(source),
            self.named("target lang", "target language", "tgt lang") or TARGET: self.at(target),
        }


def read_entries(
    data: bytes, name: FilePath, languages: LanguagePair, notes: bool = False
) -> Iterator[Entry]:
    """With `notes`, a table that has no header may have a third column of them."""
    suffix = suffix_of(name)
    if suffix in _JSON_SUFFIXES or _JSON_START.match(data):
        yield from _from_json_lines(decoded(data, name), name, languages)
        return
    sheets = read_sheets(data, name)
    headers = {sheet: find_header(rows, languages) for sheet, rows in sheets.items()}
    longest = max(sheets, key=lambda sheet: len(sheets[sheet]))
    for sheet, rows in sheets.items():
        if header := headers[sheet]:
            index, columns = header
            if columns.named(ID_HEADING) is not None:
                raise InputError(f"{name} is a review sheet; take it in with `everglot review {name}`.")
            body = [row for row in rows[index + 1 :] if row[1] != columns.headings]
        elif sheet == longest and not any(headers.values()):
            # Prose is full of commas, so only a name or a heading makes a table of a file that has no tabs.
            is_table = b"\t" in data or suffix == ".csv" or data.startswith(ZIP_START)
            body, columns = rows, _unheaded(rows, sheet, languages, notes, is_table)
        else:
            yield from (Entry(number, cells, None) for number, cells in rows)
            continue
        width = len(columns.headings)
        for number, cells in body:
            if any(cells[width:]) and not data.startswith(ZIP_START):
                raise InputError(
                    f"Line {number} of {sheet} has more than {width} columns;"
                    " a separator inside a text needs quotes."
                )
            yield Entry(number, cells, columns)


def _unheaded(rows: list[Row], name: str, languages: LanguagePair, notes: bool, is_table: bool) -> Columns:
    full = [cells for _, cells in rows if sum(map(bool, cells)) > 1]
    is_prose = 2 * len(full) < len(rows) - _TITLE_ROWS or not full
    if is_prose or not is_table:
        fix = (
            "a glossary has a term and its translation on each row"
            if notes
            else "give a second, aligned file, or add it as monolingual text"
        )
        doubt = "" if is_prose else " (if it is a table, give it headings, or a name that ends in .csv)"
        raise InputError(f"{name} has only one column{doubt}; {fix}.")
    if is_header(full[0], languages):
        raise InputError(
            f"{name} is headed {' and '.join(filter(None, full[0]))}, not {_expected(languages)}."
        )
    used = sorted({column for cells in full for column, text in enumerate(cells) if text})
    headings = [""] * (used[-1] + 1)
    if len(used) > 2:
        is_status = all(cell(cells, used[2]) in ("", NEEDS_REVIEW) for cells in full)
        if len(used) > 3 or not (is_status or notes) or cell(full[-1], used[0]).isdecimal():
            raise InputError(f"{name} has {len(used)} columns and no headings {_expected(languages)}.")
        headings[used[2]] = STATUS_HEADING if is_status else "note"
    return Columns(headings, used[0], used[1], by_language=False)


def _from_json_lines(text: str, name: FilePath, languages: LanguagePair) -> Iterator[Entry]:
    if sum(map(text.count, ",[{")) > MAX_CELLS:
        raise InputError(f"{name} is over the limit of {MAX_CELLS:,} values; split it.")

    @cache
    def columns_of(keys: tuple[str, ...]) -> Columns | None:
        return find_columns(keys, languages)

    # One JSON array of the same objects is as good as a line for each.
    array = _json(text) if text.lstrip().startswith("[") else None
    lines = ((number, _json(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip())
    for number, record in enumerate(array, 1) if array else lines:
        place = f"{'Item' if array else 'Line'} {number} of {name}"
        if not isinstance(record, dict):
            raise InputError(f"{place} is not a JSON object; JSONL has one object on each line.")
        if isinstance(record.get("translation"), dict):
            record |= record.pop("translation")
        columns = columns_of(tuple(record))
        if columns is None:
            raise InputError(f"{place} has no keys {_expected(languages)}.")
        values = ["" if value is None else value for value in record.values()]
        for column in (columns.source, columns.target):
            checked_segment(values[column], place)
        yield Entry(number, [str(value).strip() for value in values], columns)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _expected(languages: LanguagePair) -> str:
    return f"{languages.source.code} and {languages.target.code} (or source and target)"
