"""Catalogues as pairs."""

from itertools import zip_longest

from ...core.languages import is_language
from ..editing import Original
from ..text import FilePath
from ..units import SOURCE, TARGET, Unit
from . import mo, po
from .entries import Header, declared_charset
from .plurals import forms_of, rule_from


def units_of(data: bytes, path: FilePath) -> list[Unit]:
    """One for each msgstr of a PO or MO file."""
    if data[:4] in mo.BYTE_ORDERS:
        entries, unread = mo.read_entries(data, path)
    else:
        entries, unread = po.read_entries(Original(data, path, declared_charset(data) or "utf-8"), path), 0
    header = Header(entries)
    source, target = (
        label if is_language(label := header[name]) else role
        for name, role in (("X-Source-Language", SOURCE), ("Language", TARGET))
    )
    source = SOURCE if source == target else source
    rule = rule_from(header["Plural-Forms"])
    units = [
        Unit({source: form.source, target: msgstr or ""}, form.context, reviewed="fuzzy" not in entry.flags)
        for entry in entries
        if not entry.is_header
        for form, msgstr in zip_longest(forms_of(entry, rule), entry.msgstrs)
        if form
    ]
    return units + [Unit({source: "", target: ""}, skipped="compiled for one system only")] * unread
