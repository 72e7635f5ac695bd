"""XLIFF files as pairs."""

import re

from ..inline import texts_of
from ..text import FilePath
from ..units import SOURCE, TARGET, Unit
from ..xml import Tree
from .slots import XML_SPACE, Slot, slots_of
from .states import is_reviewed

_INDENTATION = re.compile(r"\n[ \t]++")


def units_of(tree: Tree, path: FilePath) -> list[Unit]:
    """One for each segment."""
    return [_unit(slot) for slot in slots_of(tree.getroot(), path)]


def _unit(slot: Slot) -> Unit:
    texts = [*texts_of([each for each in (slot.source, slot.target) if each is not None]), ""][:2]
    if slot.inherited(XML_SPACE) != "preserve":
        texts = [_INDENTATION.sub(" ", text) for text in texts]
    source, target = slot.languages
    labels = (source or SOURCE, target or TARGET) if source != target else (SOURCE, TARGET)
    return Unit(
        dict(zip(labels, texts, strict=True)),
        slot.context,
        reviewed=not texts[1].strip() or is_reviewed(slot),
        skipped="" if slot.is_translatable else "marked not to translate",
    )
