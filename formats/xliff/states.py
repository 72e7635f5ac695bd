"""How XLIFF, Trados and memoQ say whether a translation still needs a person."""

from ..xml import Element
from .slots import MEMOQ, Slot

_UNTRANSLATED = ("new", "needs-translation", "initial")
_APPROVED = ("final", "signed-off", "reviewed")
_NOT_BY_A_PERSON = ("mt-suggestion", "leveraged-mt", "fuzzy-match", "tm-suggestion", "rejected-")
_MACHINES = ("mt", "nmt", "amt", "adaptive-mt", "automated-translation")
_CONFIRMED_IN_MEMOQ = ("ManuallyConfirmed", "Reviewer1Confirmed", "Reviewer2Confirmed", "Proofread")
_OUR_SUBSTATE = "everglot:needs-review"


def is_reviewed(slot: Slot) -> bool:
    """A translation with no state at all counts as a person's."""
    if slot.trados is not None:
        level = slot.trados.get("conf", "")
        return level.startswith("Approved") or (
            level == "Translated" and slot.trados.get("origin") not in _MACHINES
        )
    if status := slot.unit.get(f"{MEMOQ}status"):
        return status in _CONFIRMED_IN_MEMOQ
    state, qualifier = _state(slot)
    if state.startswith(("needs-", "x-needs", *_UNTRANSLATED)):
        return False
    if state in _APPROVED or slot.unit.get("approved") == "yes":
        return True
    is_suggestion = qualifier.startswith(_NOT_BY_A_PERSON) or qualifier.rpartition(":")[2] in _MACHINES
    return not is_suggestion and (bool(state) or slot.unit.get("approved") != "no")


def is_marked_untranslated(slot: Slot) -> bool:
    """Some tools start each target as a copy of its source, and only the state tells."""
    state, qualifier = _state(slot)
    return (state in _UNTRANSLATED and qualifier != _OUR_SUBSTATE) or slot.unit.get(
        f"{MEMOQ}status"
    ) == "NotStarted"


def target_marks(slot: Slot) -> dict[str, str]:
    """The attributes of a `<target>` that needs review."""
    if slot.is_version_2 or slot.trados is not None:
        return {}
    return {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}


def other_marks(slot: Slot) -> dict[Element, dict[str, str]]:
    """The attributes that other elements then get."""
    if slot.trados is not None:
        return {slot.trados: {"conf": "Draft", "origin": "mt", "origin-system": "Everglot"}}
    if slot.is_version_2:
        # The next state, "translated", would pass for a person's work in a tool that ignores the substate.
        return {slot.holder: {"state": "initial", "subState": _OUR_SUBSTATE}}
    changes = {"approved": "no", f"{MEMOQ}status": "PreTranslated"}
    return {slot.unit: {name: value for name, value in changes.items() if name in slot.unit.attrib}}


def _state(slot: Slot) -> tuple[str, str]:
    if slot.is_version_2:
        return slot.holder.get("state", ""), slot.holder.get("subState", "")
    target = slot.holder.find("{*}target")
    return ("", "") if target is None else (target.get("state", ""), target.get("state-qualifier", ""))
