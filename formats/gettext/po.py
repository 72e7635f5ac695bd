"""The syntax of PO files. It is read here since no library tells where in the text an entry's parts stand."""

import re
import textwrap
from collections.abc import Iterator

from ...core.errors import InputError
from ..editing import Original
from ..text import FilePath
from .entries import Entry

_WIDTH = 79
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_LINE = re.compile(
    r"\s*+(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?)?\s*+"
    rf"(?P<strings>(?:{_STRING.pattern}\s*+)*+)(?P<comment>#.*)?"
)
_ESCAPES = dict(zip('ntrabfv"\\', '\n\t\r\a\b\f\v"\\', strict=True))
_ESCAPING = {0: "\\000"} | {ord(character): f"\\{letter}" for letter, character in _ESCAPES.items()}
_BYTE = re.compile(r"\\([0-3]?[0-7]{1,2})|\\x([0-9a-fA-F]{1,2})")
_ESCAPE = re.compile(rf"(?P<bytes>(?:{_BYTE.pattern})++)|\\(?P<letter>.)")


def read_entries(original: Original, path: FilePath) -> list[Entry]:
    """All but the obsolete ones."""
    entries = []
    for entry, fields in _blocks(original, path):
        texts = {keyword: _unescaped("".join(parts), original.charset) for keyword, parts in fields.items()}
        entry.context, entry.plural = texts.pop("msgctxt", ""), texts.pop("msgid_plural", None)
        forms = [f"msgstr[{i}]" for i in range(max(len(texts) - 1, 1))]
        if list(texts) != ["msgid", *(["msgstr"] if entry.plural is None else forms)]:
            raise InputError(f"The entry at line {entry.line} of {path} lacks its msgid or a msgstr.")
        entry.msgid, *entry.msgstrs = texts.values()
        entries.append(entry)
    if not entries:
        raise InputError(f"{path} holds no catalogue entries.")
    return entries


def field_lines(keyword: str, text: str, *, wrap: bool = True) -> list[str]:
    """A keyword with its string, laid out as gettext's own tools do it."""
    lines = [line.translate(_ESCAPING) for line in re.findall(r"[^\n]*\n|[^\n]+", text)]
    whole = f'{keyword} "{"".join(lines)}"'
    if len(lines) <= 1 and len(whole) <= _WIDTH:
        return [whole]
    wrapper = textwrap.TextWrapper(
        _WIDTH - 3, drop_whitespace=False, break_long_words=False, break_on_hyphens=False
    )
    pieces = [piece for line in lines for piece in wrapper.wrap(line)] if wrap else lines
    return [f'{keyword} ""', *(f'"{piece}"' for piece in pieces)]


def _blocks(original: Original, path: FilePath) -> Iterator[tuple[Entry, dict[str, list[str]]]]:
    """Each entry with its comments and places, and the strings that follow each of its keywords."""
    entry, keyword = Entry(), ""
    fields: dict[str, list[str]] = {}
    for number, (start, text) in enumerate(original.lines(), 1):
        line = _LINE.fullmatch(text)
        is_comment = bool(line and line["comment"] and not (line["keyword"] or line["strings"]))
        if line and keyword.startswith("msgstr") and (is_comment or line["keyword"] in ("msgctxt", "msgid")):
            yield entry, fields
            entry, fields, keyword = Entry(), {}, ""
        if not line or line["keyword"] in fields or (line["strings"] and not (keyword or line["keyword"])):
            raise InputError(f"Line {number} of {path} is not valid in a PO file.")
        if is_comment and not fields:
            entry = _commented(entry, line["comment"], start, start + line.start("comment"))
        elif line["keyword"] or line["strings"]:
            if not fields:
                entry.line = number
                entry.flags_at = start if entry.flags_at is None else entry.flags_at
            keyword = line["keyword"] or keyword
            if line["keyword"] in ("msgstr", "msgstr[0]"):
                entry.msgstr_start = start
            fields.setdefault(keyword, []).extend(_STRING.findall(line["strings"]))
            entry.msgstr_end = start + len(text)
    if fields:
        yield entry, fields


def _commented(entry: Entry, comment: str, line_start: int, start: int) -> Entry:
    kind, text = comment[:2], comment[2:].strip()
    if kind == "#~":
        return Entry()  # The comments so far were an obsolete entry's.
    if kind == "#," and text:
        entry.flags += [flag.strip() for flag in text.split(",")]
        entry.flags_at = start + len(kind)
    elif kind == "#|" and entry.flags_at is None:
        entry.flags_at = line_start
    elif kind in ("#.", "# ") and text:
        entry.comments.append(text)
    return entry


def _unescaped(text: str, charset: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if not escape["bytes"]:
            return _ESCAPES.get(escape["letter"], escape[0])
        values = (
            int(octal, 8) if octal else int(hexadecimal, 16)
            for octal, hexadecimal in _BYTE.findall(escape[0])
        )
        return bytes(values).decode(charset, "replace")

    return _ESCAPE.sub(character, text)
