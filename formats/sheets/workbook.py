"""An Excel workbook to translate: each visible sheet whose headings tell what to fill."""

import io
from collections.abc import Iterable, Iterator

from openpyxl.cell import MergedCell

from ...core.errors import InputError
from ...core.languages import LanguagePair
from ..passages import Document, Passage
from ..text import FilePath
from ..xlsx import opened_workbook, read_workbook, set_text
from .sheet import Sheet, check_sheets


class WorkbookDocument(Document):
    passages: list[Passage]

    def __init__(self, data: bytes, path: FilePath, languages: LanguagePair) -> None:
        tables = read_workbook(data, path)
        if not tables:
            raise InputError(f"{path} is empty.")
        headed = {title: sheet for title, rows in tables.items() if (sheet := Sheet.headed(rows, languages))}
        first = next(iter(tables))
        self._sheets = headed or {first: Sheet.unheaded(tables[first], path, languages)}
        check_sheets(list(self._sheets.values()), path, languages)
        with opened_workbook(data, path, rich_text=True) as self._book:
            self.passages = []
            for title, sheet in self._sheets.items():
                sheet.gaps = [row for row in sheet.gaps if self._is_free(title, row[0], sheet.columns.target)]
                place = f"Sheet {self._book.sheetnames.index(title) + 1}, row"
                self.passages += [sheet.passage(row, f"{place} {row[0]}") for row in sheet.gaps]

    def written(self, targets: Iterable[str]) -> Iterator[bytes]:
        waiting = iter(list(targets))
        for title, sheet in self._sheets.items():
            for number, texts in sheet.changes(waiting).items():
                for column, text in texts.items():
                    if not isinstance(cell := self._book[title].cell(number, column + 1), MergedCell):
                        set_text(cell, text)
        file = io.BytesIO()
        self._book.save(file)
        yield file.getvalue()

    def _is_free(self, title: str, number: int, column: int) -> bool:
        """A cell that only looks empty holds a formula, or is merged into another."""
        cell = self._book[title].cell(number, column + 1)
        return cell.data_type != "f" and not isinstance(cell, MergedCell)
