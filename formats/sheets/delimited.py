"""A CSV or TSV file to translate. Cells that are not filled keep their very bytes."""

import re
from collections.abc import Iterable, Iterator

from ...core.languages import LanguagePair
from ..editing import LINE_END, Edit, Original
from ..passages import Document
from ..spreadsheets import guarded, read_sheets
from ..tables import dialect_of
from ..text import FilePath
from .sheet import Sheet, check_sheets


class DelimitedDocument(Document):
    def __init__(self, data: bytes, path: FilePath, languages: LanguagePair) -> None:
        (rows,) = read_sheets(data, path).values()
        self._original = Original(data, path)
        self._separator, self._is_quoted = dialect_of(LINE_END.sub("\n", self._original.text), str(path))
        self._sheet = Sheet.headed(rows, languages) or Sheet.unheaded(rows, path, languages)
        check_sheets([self._sheet], path, languages)
        self.passages = [self._sheet.passage(row, f"Line {row[0]}") for row in self._sheet.gaps]

    def written(self, targets: Iterable[str]) -> Iterator[bytes]:
        changes = self._sheet.changes(list(targets))
        numbers = {number for number, _ in self._sheet.rows} if changes else set()
        width = max(self._sheet.status, self._sheet.columns.target) + 1
        edits = []
        for number, start, end, cells in self._records():
            if number in numbers:
                has_quotes = all(text.startswith('"') for text in cells if text)
                cells += [""] * (width - len(cells))
                for column, text in changes.get(number, {}).items():
                    cells[column] = self._cell(text, has_quotes)
                edits.append(Edit(start, end, self._separator.join(cells)))
        yield self._original.encoded(self._original.edited(edits))

    def _cell(self, text: str, has_quotes: bool) -> str:
        text = guarded(text)
        if not self._is_quoted:
            return re.sub(r"[\t\n]", " ", text)
        if has_quotes or any(mark in text for mark in '"\n\t,;|'):
            return '"{}"'.format(text.replace('"', '""'))
        return text

    def _records(self) -> Iterator[tuple[int, int, int, list[str]]]:
        """Each one's last line, start and end, and its cells as they are written."""
        separator = re.escape(self._separator)
        quoted = r' *+"(?:[^"]|"")*+"|' if self._is_quoted else ""
        pattern = rf"({quoted}[^{separator}\r\n]*+)(?:({separator})|{LINE_END.pattern}|\Z)"
        number, start, cells = 1, 0, []
        for found in re.finditer(pattern, self._original.text):
            cells.append(found[1])
            number += len(LINE_END.findall(found[1]))
            if not found[2]:
                yield number, start, found.end(1), cells
                number, start, cells = number + 1, found.end(), []
