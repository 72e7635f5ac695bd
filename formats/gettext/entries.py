"""A catalogue's entries, and the fields of its header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

_CHARSET = re.compile(rb"charset=(?!CHARSET)([\w.:-]{1,40})")


@dataclass(slots=True)
class Entry:
    msgid: str = ""
    plural: str | None = None
    context: str = ""
    msgstrs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    line: int = 0
    flags_at: int | None = None
    """In a PO file's text: just after its `#,`, or else where a line of flags belongs."""
    msgstr_start: int = 0
    msgstr_end: int = 0

    @property
    def is_header(self) -> bool:
        return not (self.msgid or self.context)


class Header:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entry = next((entry for entry in entries if entry.is_header), None)
        self.text = self.entry.msgstrs[0] if self.entry else ""

    def __getitem__(self, name: str) -> str:
        found = _field(name).search(self.text)
        return found[1].strip() if found else ""

    def __setitem__(self, name: str, value: str) -> None:
        line = f"{name}: {value}"
        self.text, count = _field(name).subn(lambda _: line, self.text)
        if not count:
            self.text = f"{self.text.rstrip()}\n{line}\n".lstrip()


def declared_charset(data: bytes) -> str | None:
    found = _CHARSET.search(data.partition(b"Content-Type:")[2][:100])
    return found[1].decode() if found else None


def _field(name: str) -> re.Pattern[str]:
    return re.compile(rf"^{name}:(.*)", re.IGNORECASE | re.MULTILINE)
