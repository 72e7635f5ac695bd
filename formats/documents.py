"""Opening a file to translate, by its suffix."""

from ..core.errors import InputError
from ..core.languages import LanguagePair
from .passages import Document
from .plain import LineDocument, WrappedDocument
from .text import STANDARD_INPUT, FilePath, suffix_of

SUFFIXES = {
    **dict.fromkeys((".po", ".pot"), "PO"),
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".xml"), "XLIFF"),
    **dict.fromkeys((".md", ".markdown"), "Markdown"),
    ".csv": "CSV",
    ".tsv": "TSV",
    ".xlsx": "XLSX",
}
"""A file with any other is plain text, unless it is known to be something else."""
_NOT_TRANSLATED = (".mo", ".gmo", ".tmx", ".tbx", ".xls", ".ods", ".doc", ".docx", ".odt", ".pdf")
_TEXT = (None, "Markdown")


def open_document(
    path: FilePath, languages: LanguagePair, paragraphs: bool = False, drafts: FilePath | None = None
) -> Document:
    suffix = suffix_of(path)
    kind = SUFFIXES.get(suffix)
    if suffix in _NOT_TRANSLATED:
        raise InputError(
            f"Cannot translate a {suffix} file; give text, Markdown, PO, XLIFF, CSV, TSV or XLSX."
        )
    if drafts and (kind or paragraphs):
        raise InputError("Drafts go only with plain text of one segment a line.")
    if kind == "PO":
        from .gettext import CatalogueDocument

        return CatalogueDocument(path, languages)
    if kind == "XLIFF":
        from .xliff import XliffDocument

        return XliffDocument(path, languages)
    if kind == "Markdown":
        from .markdown import MarkdownDocument

        return MarkdownDocument(path)
    if kind:
        from .sheets import open_table

        return open_table(path, languages)
    return WrappedDocument(path) if paragraphs else LineDocument(path, drafts)


def check_output(path: FilePath, output: FilePath) -> None:
    """A translation has its original's format, so a name that promises another is refused."""
    kind, suffix = SUFFIXES.get(suffix_of(path)), suffix_of(output)
    if kind not in _TEXT and (SUFFIXES.get(suffix, kind) != kind or suffix in _NOT_TRANSLATED):
        raise InputError(f"The translation of {path} is a {kind} file too, so it cannot be named {output}.")
    if kind == "XLSX" and output == STANDARD_INPUT:
        raise InputError("A workbook cannot go to standard output; name a file with -o.")
