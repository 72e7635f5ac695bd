"""XLIFF files as pairs."""

import re

from ..inline import texts_of
from ..text import FilePath
from ..units import Unit
from ..xml import read_xml
from .slots import XML_SPACE, Slot, slots_of
from .states import is_reviewed

_INDENTATION = re.compile(r"\n[ \t]++")


def read_units(path: FilePath) -> list[Unit]:
    """One for each segment."""
    return [_unit(slot) for slot in slots_of(read_xml(path).getroot(), path)]


def _unit(slot: Slot) -> Unit:
    texts = [*texts_of([each for each in (slot.source, slot.target) if each is not None]), ""][:2]
    if slot.inherited(XML_SPACE) != "preserve":
        texts = [_INDENTATION.sub(" ", text) for text in texts]
    source, target = slot.languages
    labels = (source or "source", target or "target") if source != target else ("source", "target")
    return Unit(
        dict(zip(labels, texts, strict=True)),
        slot.context,
        reviewed=not texts[1].strip() or is_reviewed(slot),
        skipped="" if slot.is_translatable else "not to be translated",
    )
