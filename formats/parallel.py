"""Files of translation pairs: two aligned texts, a table, or JSON lines."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..core.languages import Language, LanguagePair, is_language
from ..core.segments import checked_segment
from .tables import Row, read_rows
from .text import FilePath, read_aligned, read_text

_SOURCE_HEADINGS = {"source", "src", "source text", "original", "text", "sentence"}
_TARGET_HEADINGS = {"target", "tgt", "trg", "target text", "translation", "reference"}
_HEADER_SEARCH_ROWS = 20
_TITLE_ROWS = 2
_NAME_PART = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}(?![a-z])|[^\W\d_]+")


@dataclass(frozen=True)
class ParallelText:
    rows: list[tuple[str, str]]
    by_language: bool
    """The headings named the languages, so the sides are certain. Otherwise they are in the file's order."""


def read_parallel(path: FilePath, target_path: FilePath | None, languages: LanguagePair) -> ParallelText:
    if target_path is not None:
        return ParallelText(list(zip(*read_aligned(path, target_path), strict=True)), by_language=False)
    text = read_text(path)
    suffixes = {suffix.lower() for suffix in Path(path).suffixes}
    if suffixes & {".jsonl", ".ndjson", ".json"} or re.match(r'\s*\{\s*"', text):
        return _from_json_lines(text, str(path), languages)
    # Prose is full of commas, so only a name or a heading makes a table of a file that has no tabs.
    is_table = "\t" in text or ".csv" in suffixes
    return _from_table(read_rows(text, str(path)), str(path), languages, is_table)


def languages_in_name(path: FilePath, languages: LanguagePair) -> list[Language]:
    """Which of the two languages a file's name mentions, in order: en-fur.tsv, train.fur."""
    parts = _NAME_PART.findall(Path(path).name)
    return [each for part in parts for each in (languages.source, languages.target) if each.matches(part)]


def _from_json_lines(text: str, name: str, languages: LanguagePair) -> ParallelText:
    rows, kinds = [], set()
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"Line {number} of {name}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{place} is not a JSON object; JSONL has one object on each line.")
        if isinstance(record.get("translation"), dict):
            record = record["translation"]
        columns = _columns(list(record), languages)
        if columns is None:
            raise InputError(f"{place} has no keys {_expected(languages)}.")
        values = ["" if value is None else value for value in record.values()]
        rows.append(
            (checked_segment(values[columns.source], place), checked_segment(values[columns.target], place))
        )
        kinds.add(columns.by_language)
    return ParallelText(rows, by_language=kinds == {True})


def _from_table(rows: list[Row], name: str, languages: LanguagePair, is_table: bool) -> ParallelText:
    for index, (_, header) in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        if columns := _columns(header, languages):
            body = [row for row in rows[index + 1 :] if row[1] != header]
            return _pick(body, columns, len(header), name)
    full = [cells for _, cells in rows if sum(map(bool, cells)) > 1]
    if 2 * len(full) < len(rows) - _TITLE_ROWS or not full or not is_table:
        raise InputError(
            f"{name} has only one column; give a second, aligned file, or add it as monolingual text."
        )
    used = sorted({column for cells in full for column, cell in enumerate(cells) if cell})
    if len(used) > 2:
        raise InputError(f"{name} has {len(used)} columns and no headings {_expected(languages)}.")
    headings = [cell for cell in full[0] if cell]
    if all(map(is_language, headings)) and any(
        languages.source.matches(h) or languages.target.matches(h) for h in headings
    ):
        raise InputError(f"{name} is headed {' and '.join(headings)}, not {_expected(languages)}.")
    return _pick(rows, _Columns(used[0], used[1], by_language=False), used[1] + 1, name)


@dataclass(frozen=True)
class _Columns:
    source: int
    target: int
    by_language: bool


def _columns(headings: Sequence[str], languages: LanguagePair) -> _Columns | None:
    plain = [" ".join(heading.lower().replace("_", " ").split()) for heading in headings]

    def of_language(language: Language) -> list[int]:
        # "id" is a row number far more often than Indonesian.
        found = [i for i, heading in enumerate(headings) if language.matches(heading)]
        return sorted(found, key=lambda i: plain[i] == "id")

    sources, targets = of_language(languages.source), of_language(languages.target)
    if sources and targets and sources[0] != targets[0]:
        return _Columns(sources[0], targets[0], by_language=True)
    sources = [i for i, heading in enumerate(plain) if heading in _SOURCE_HEADINGS]
    targets = [i for i, heading in enumerate(plain) if heading in _TARGET_HEADINGS]
    return _Columns(sources[0], targets[0], by_language=False) if sources and targets else None


def _pick(rows: list[Row], columns: _Columns, width: int, name: str) -> ParallelText:
    pairs = []
    for number, cells in rows:
        place = f"Line {number} of {name}"
        if any(cells[width:]):
            raise InputError(
                f"{place} has more than {width} columns; a separator inside a text needs quotes."
            )
        cells = cells + [""] * width
        pairs.append(
            (checked_segment(cells[columns.source], place), checked_segment(cells[columns.target], place))
        )
    return ParallelText(pairs, columns.by_language)


def _expected(languages: LanguagePair) -> str:
    return f"{languages.source.code} and {languages.target.code} (or source and target)"
