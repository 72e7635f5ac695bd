"""Compiled catalogues. The readers in Python and Babel drop some entries in silence, and have no limits."""

import struct

from ...core.errors import InputError
from ..text import FilePath
from .entries import Entry, declared_charset

BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}


def read_entries(data: bytes, path: FilePath) -> tuple[list[Entry], int]:
    """The entries, and how many more there are whose text depends on the system that runs them."""
    order = BYTE_ORDERS[data[:4]]
    try:
        revision, count, *tables = struct.unpack_from(f"{order}4I", data, 4)
        keys, values = (_strings(data, order, table, count) for table in tables)
        charset = declared_charset(values[keys.index(b"")] if b"" in keys else b"") or "utf-8"
        entries = [
            _entry(key.decode(charset), value.decode(charset))
            for key, value in zip(keys, values, strict=True)
        ]
        others = struct.unpack_from(f"{order}I", data, 36)[0] if revision & 0xFFFF else 0
        if others > len(data):
            raise ValueError
    except (struct.error, ValueError, LookupError):
        raise InputError(f"{path} is a damaged MO file; add the PO file that it was made from.") from None
    return entries, others


def _strings(data: bytes, order: str, table: int, count: int) -> list[bytes]:
    places = list(struct.iter_unpack(f"{order}2I", data[table : table + 8 * count]))
    is_cut = len(places) < count or any(start + length > len(data) for length, start in places)
    if is_cut or sum(length for length, _ in places) > len(data):
        raise ValueError
    return [data[start : start + length] for length, start in places]


def _entry(key: str, value: str) -> Entry:
    context, _, msgids = key.rpartition("\x04")
    msgid, has_plural, plural = msgids.partition("\0")
    return Entry(msgid, plural if has_plural else None, context, value.split("\0"))
