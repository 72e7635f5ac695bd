"""Which cells of a table lack a translation, and which change once they have one."""

from collections.abc import Iterable, Sequence
from typing import Self

from ...core.errors import InputError
from ...core.languages import LanguagePair
from .. import columns
from ..columns import NEEDS_REVIEW, STATUS_HEADING, Columns, cell
from ..passages import Passage
from ..tables import Row
from ..text import FilePath

Changes = dict[int, dict[int, str]]
"""New texts, by row number and then by column."""


class Sheet:
    def __init__(self, rows: Sequence[Row], found: Columns, header: int | None, target_heading: str) -> None:
        """`header` is the position of the headings in `rows`."""
        self.rows = rows if header is None else rows[header:]
        self.columns = found
        self.status = (
            found.status if found.status is not None else max(_width(self.rows), found.target + 1, 2)
        )
        self._body = self.rows[header is not None :]
        new = {found.target: target_heading, self.status: STATUS_HEADING}
        self._new_headings: Changes = {}
        if header is not None:
            number, cells = rows[header]
            self._new_headings[number] = {i: text for i, text in new.items() if not cell(cells, i)}
        self.gaps = [row for row in self._body if self._lacks(row[1], found.target, found.source)]

    @classmethod
    def headed(cls, rows: Sequence[Row], languages: LanguagePair) -> Self | None:
        """None unless headings tell the columns. One for the translations is added if there is none."""
        if found := columns.find_header(rows, languages):
            return cls(rows, found[1], found[0], "")
        titles = rows[: columns.HEADER_SEARCH_ROWS]
        header = next((i for i, (_, cells) in enumerate(titles) if sum(map(bool, cells)) > 1), 0)
        for index in dict.fromkeys((header, 0)):
            cells = rows[index][1]
            by_role = (columns.role_column(cells, role) for role in (columns.SOURCE_WORDS, ()))
            for source in (columns.language_column(cells, languages.source), *by_role):
                if source is not None and columns.language_column(cells, languages.target) is None:
                    return cls(rows, Columns(cells, source, _width(rows), True), index, languages.target.name)
        return None

    @classmethod
    def unheaded(cls, rows: Sequence[Row], path: FilePath, languages: LanguagePair) -> Self:
        """One column or two, of which the fuller is the source."""
        is_wide = any(cells[2:] and "".join(cells[2:]) not in ("", NEEDS_REVIEW) for _, cells in rows)
        first = rows[0][1]
        if (
            is_wide
            or columns.is_header(first, languages)
            or columns.language_column(first, languages.target) is not None
        ):
            raise InputError(
                f"No column of {path} is headed {languages.source.name} or source;"
                " head the one to translate so, or add or drop --reverse."
            )
        source = max((0, 1), key=lambda column: sum(bool(cell(cells, column)) for _, cells in rows))
        sheet = cls(rows, Columns((), source, 1 - source, False), None, "")
        sheet.status = 2
        return sheet

    @property
    def is_turned(self) -> bool:
        """Whether it lacks nothing but originals, and not because it has been filled before."""
        if self.gaps or any(cell(cells, self.status) == NEEDS_REVIEW for _, cells in self._body):
            return False
        return any(self._lacks(cells, self.columns.source, self.columns.target) for _, cells in self._body)

    def passage(self, row: Row, place: str) -> Passage:
        found, cells = self.columns, row[1]
        notes = (note,) if (note := cell(cells, found.note)) else ()
        return Passage(place, cell(cells, found.source), cell(cells, found.context), notes)

    def changes(self, targets: Iterable[str]) -> Changes:
        """It takes as many targets as it has gaps."""
        changes = {
            number: {self.columns.target: target, self.status: NEEDS_REVIEW}
            for (number, _), target in zip(self.gaps, targets, strict=False)
            if target
        }
        return changes and changes | self._new_headings

    def _lacks(self, cells: Sequence[str], column: int, given: int) -> bool:
        if cell(cells, column) or not cell(cells, given):
            return False
        others = (
            each for i, each in enumerate(zip(self.columns.headings, cells, strict=False)) if i != given
        )
        return not any(columns.is_kept(columns.plain(heading), text) for heading, text in others)


def check_sheets(sheets: Sequence[Sheet], path: FilePath, languages: LanguagePair) -> None:
    if any(sheet.is_turned for sheet in sheets) and not any(sheet.gaps for sheet in sheets):
        raise InputError(
            f"In {path} it is the {languages.source.name} column that has gaps; add or drop --reverse."
        )


def _width(rows: Sequence[Row]) -> int:
    return max(i for _, cells in rows for i, text in enumerate(cells, 1) if text)
