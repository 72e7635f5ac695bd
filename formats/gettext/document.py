"""A PO or POT file to translate."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from ...core.errors import InputError
from ...core.languages import LanguagePair
from ..accelerators import USUAL_MARKS
from ..editing import Edit, Original
from ..passages import Document, Passage, UnfitError, check_direction
from ..text import FilePath, read_bytes
from . import directives, po
from .entries import Entry, Header, declared_charset
from .plurals import Form, forms_of, rule_from, usual_plural_forms


@dataclass(frozen=True, slots=True)
class _Gap:
    entry: Entry
    index: int
    form: Form

    @property
    def passage(self) -> Passage:
        entry, form = self.entry, self.form
        place = f"Line {entry.line}" + ("" if entry.plural is None else f", msgstr[{self.index}]")
        comments = (" ".join(entry.comments),) if entry.comments else ()
        return Passage(place, form.source, form.context, (*form.notes, *comments))


class CatalogueDocument(Document):
    def __init__(self, path: FilePath, languages: LanguagePair) -> None:
        data = read_bytes(path)
        self._charset = declared_charset(data)
        self._original = Original(data, path, self._charset or "utf-8")
        entries = po.read_entries(self._original, path)
        self._header = header = Header(entries)
        check_direction(path, header["X-Source-Language"], header["Language"], languages)
        entries = [entry for entry in entries if entry.msgid]
        if not header["Language"] and not any(any(entry.msgstrs) for entry in entries):
            header["Language"] = languages.target.tag.replace("-", "_")
        unfinished = [entry for entry in entries if not all(entry.msgstrs)]
        has_plurals = any(entry.plural is not None for entry in unfinished)
        stated = header["Plural-Forms"]
        if ("INTEGER" in stated or (has_plurals and not stated)) and (
            usual := usual_plural_forms(languages.target)
        ):
            header["Plural-Forms"] = usual
        self._rule = rule_from(header["Plural-Forms"])
        if has_plurals and not self._rule:
            raise InputError(
                f"{path} has plural entries but no working plural rule for {languages.target.name};"
                ' set one in its header, such as "Plural-Forms: nplurals=2; plural=(n != 1);\\n".'
            )
        self._gaps = [
            _Gap(entry, index, form)
            for entry in unfinished
            for index, form in enumerate(forms_of(entry, self._rule))
            if not any(entry.msgstrs[index : index + 1])
        ]
        self.passages = [gap.passage for gap in self._gaps]
        self.accelerator_marks = header["X-Accelerator-Marker"][:1] or USUAL_MARKS

    def allows(self, position: int, translation: str) -> bool:
        entry, form = self._gaps[position].entry, self._gaps[position].form
        return self._fits(position, translation) and directives.only_differ_in(
            entry.flags, form.source, translation
        )

    def fitted(self, position: int, target: str) -> str:
        target = directives.quoted(self._gaps[position].entry.flags, target)
        if not self._fits(position, target):
            raise UnfitError(
                "The translation does not take the arguments that the entry's format string does."
            )
        return target

    def written(self, targets: Iterable[str]) -> Iterator[bytes]:
        given: dict[int, tuple[Entry, dict[int, str]]] = {}
        for gap, target in zip(self._gaps, targets, strict=True):
            given.setdefault(gap.entry.line, (gap.entry, {}))[1][gap.index] = target
        # A program would show nothing for a missing form, so an entry gets all of its forms or none.
        edits = [
            edit for entry, new in given.values() if all(new.values()) for edit in self._filling(entry, new)
        ]
        yield self._encoded(edits) if edits else self._original.encoded(self._original.text)

    def _fits(self, position: int, target: str) -> bool:
        entry, form = self._gaps[position].entry, self._gaps[position].form
        return directives.fits(entry.flags, entry.plural or entry.msgid, target, may_omit=form.may_omit)

    def _filling(self, entry: Entry, new: dict[int, str]) -> Iterator[Edit]:
        if entry.plural is None:
            lines = po.field_lines("msgstr", new[0])
        else:
            texts = [new.get(i) or entry.msgstrs[i] for i in range(len(self._rule or ()))]
            lines = [line for i, text in enumerate(texts) for line in po.field_lines(f"msgstr[{i}]", text)]
        yield self._replacing_msgstr(entry, lines)
        if "fuzzy" not in entry.flags:
            at = entry.flags_at or 0
            yield Edit(at, at, " fuzzy," if entry.flags else f"#, fuzzy{self._original.newline}")

    def _encoded(self, edits: list[Edit]) -> bytes:
        """In the file's own charset, if that holds the translations. Gettext refuses a byte order mark."""
        original = self._original
        if self._charset and not original.mark:
            with suppress(UnicodeError):
                return original.encoded(original.edited([*self._header_edits(), *edits]))
        self._header["Content-Type"] = "text/plain; charset=UTF-8"
        return original.edited([*self._header_edits(), *edits]).encode()

    def _header_edits(self) -> list[Edit]:
        entry, text = self._header.entry, self._header.text
        lines = po.field_lines("msgstr", text, wrap=False)
        if entry is None:
            return [Edit(0, 0, self._original.newline.join(['msgid ""', *lines, "", ""]))]
        return [] if text == entry.msgstrs[0] else [self._replacing_msgstr(entry, lines)]

    def _replacing_msgstr(self, entry: Entry, lines: list[str]) -> Edit:
        return Edit(entry.msgstr_start, entry.msgstr_end, self._original.newline.join(lines))
