"""Tables to translate: CSV, TSV and XLSX."""

from ...core.languages import LanguagePair
from ..passages import Document
from ..spreadsheets import ZIP_START
from ..text import FilePath, read_bytes
from .delimited import DelimitedDocument


def open_table(path: FilePath, languages: LanguagePair) -> Document:
    data = read_bytes(path)
    if data.startswith(ZIP_START):
        from .workbook import WorkbookDocument

        return WorkbookDocument(data, path, languages)
    return DelimitedDocument(data, path, languages)
