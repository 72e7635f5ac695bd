"""The segments of an XLIFF file, each with the place where its translation stands or belongs."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...core.errors import InputError
from ..text import FilePath
from ..xml import Element, local_name

MEMOQ = "{MQXliff}"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"


@dataclass(frozen=True, slots=True)
class Slot:
    unit: Element
    holder: Element
    """The parent of `<source>` and `<target>`: in 1.x the unit itself, in 2.x a `<segment>`."""
    source: Element
    target: Element | None
    """With `source`, a `<mrk>` where a 1.x unit is cut into sentences."""
    trados: Element | None = None
    """What Trados knows of the segment."""

    @property
    def is_version_2(self) -> bool:
        return self.holder is not self.unit

    @property
    def file(self) -> Element:
        """The element that names the languages."""
        root = self.unit.getroottree().getroot()
        return root if self.is_version_2 else next(self.unit.iterancestors("{*}file"), root)

    @property
    def language_attributes(self) -> tuple[str, str]:
        return ("srcLang", "trgLang") if self.is_version_2 else ("source-language", "target-language")

    @property
    def languages(self) -> tuple[str, str]:
        source, target = self.language_attributes
        return self.file.get(source, ""), self.file.get(target, "")

    @property
    def context(self) -> str:
        return self.unit.get("name" if self.is_version_2 else "resname", "")

    @property
    def notes(self) -> tuple[str, ...]:
        notes = self.unit.iterfind("{*}notes/{*}note" if self.is_version_2 else "{*}note")
        return tuple(text for note in notes if (text := " ".join((note.text or "").split())))

    @property
    def is_translatable(self) -> bool:
        is_header = self.unit.get("restype") == "x-gettext-domain-header"
        return self.inherited("translate") != "no" and not is_header

    @property
    def is_locked(self) -> bool:
        in_trados = self.trados is not None and self.trados.get("locked") == "true"
        return in_trados or self.unit.get(f"{MEMOQ}locked") in ("locked", "true")

    def inherited(self, attribute: str) -> str | None:
        values = (each.get(attribute) for each in (self.source, *self.source.iterancestors()))
        return next(filter(None, values), None)


def slots_of(root: Element, path: FilePath) -> Iterator[Slot]:
    if local_name(root) != "xliff":
        raise InputError(f"{path} is XML, but not XLIFF.")
    namespace = root.tag.removesuffix("xliff") if isinstance(root.tag, str) else ""
    for unit in root.iter(f"{namespace}unit", f"{namespace}trans-unit"):
        for holder in unit.iterchildren("{*}segment") if local_name(unit) == "unit" else [unit]:
            source, target = holder.find("{*}source"), holder.find("{*}target")
            if source is None:
                raise InputError(f"The unit at line {holder.sourceline} of {path} has no source.")
            sources, targets = sentence_marks(holder.find("{*}seg-source")), sentence_marks(target)
            if sources and (targets or not _has_text(target)):
                known = {each.get("id"): each for each in unit.iterfind(f"{_TRADOS}seg-defs/{_TRADOS}seg")}
                for id_, mark in sources.items():
                    # A sentence whose mark the target lacks was merged into another.
                    if id_ in targets or not targets:
                        yield Slot(
                            unit, holder, mark, targets.get(id_), known.get(id_.replace("_x0020_", " "))
                        )
            else:
                yield Slot(unit, holder, source, target)


def sentence_marks(element: Element | None) -> dict[str, Element]:
    marks = () if element is None else (each for each in element.iter("{*}mrk") if each.get("mtype") == "seg")
    outermost = (
        mark for mark in marks if not any(each.get("mtype") == "seg" for each in mark.iterancestors("{*}mrk"))
    )
    return {mark.get("mid", str(number)): mark for number, mark in enumerate(outermost)}


def _has_text(element: Element | None) -> bool:
    return element is not None and any(text.strip() for text in element.itertext())
