"""A file's text, changed in places and written back with every other byte as it was."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..core.errors import InputError
from .text import FilePath, check_is_text, check_lines

LINE_END = re.compile(r"\r\r?\n|\r|\n")
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Original:
    def __init__(self, data: bytes, path: FilePath, charset: str = "utf-8") -> None:
        """`charset` is the one that the file declares. A byte order mark outranks it."""
        check_lines(data, path)
        self.mark = next(filter(data.startswith, _MARKS), b"")
        self.charset = _MARKS.get(self.mark, charset)
        try:
            self.text = data.removeprefix(self.mark).decode(self.charset)
        except (LookupError, UnicodeError):
            raise InputError(
                f"{path} cannot be read as {self.charset.upper()} text; save it as UTF-8."
            ) from None
        check_is_text(self.text, path)
        if not self.text.strip():
            raise InputError(f"{path} is empty.")
        first = LINE_END.search(self.text)
        self.newline = first[0] if first else "\n"

    def lines(self) -> Iterator[tuple[int, str]]:
        """Where each starts, and its text without the line end."""
        start = 0
        for end in LINE_END.finditer(self.text):
            yield start, self.text[start : end.start()]
            start = end.end()
        yield start, self.text[start:]

    def edited(self, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
        """The text, or a part of it. Edits at one place are made in the order given."""
        pieces = []
        for edit in sorted(edits, key=lambda each: (each.start, each.end)):
            pieces += [self.text[start : edit.start], edit.text]
            start = edit.end
        return "".join([*pieces, self.text[start:end]])

    def encoded(self, text: str, errors: str = "strict") -> bytes:
        return self.mark + text.encode(self.charset, errors)
