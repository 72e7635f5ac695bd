"""Which earlier pairs a new file corrects. Unrelated files' translations of a segment all stay."""

from sqlite3 import Connection

from ..core.pairs import Side
from .pair_rows import KEPT

_Slot = tuple[bytes, str, str]
"""A text's key, a context and an origin."""
_SHARE = 0.5


def replaced_by(connection: Connection, import_id: int, name: str, original: Side) -> set[int]:
    """The pairs of earlier imports for which this one has another translation.

    A new version of a file has its path or half of its pairs, and may correct either side.
    A file of corrections shares half of its originals with the earlier file, or that file with it.
    """
    imports = connection.execute("SELECT id, name FROM imports WHERE id < ?", (import_id,)).fetchall()
    if not imports:
        return set()
    slots: dict[int, tuple[_Slot, _Slot]] = {
        id_: ((first, context, origin), (second, context, origin))
        for id_, first, second, context, origin in connection.execute(
            f"SELECT id, {original}_key, {original.other}_key, context, origin FROM pairs WHERE {KEPT}"
        )
    }

    def held(holder: int) -> set[int]:
        rows = connection.execute("SELECT pair_id FROM held_pairs WHERE import_id = ?", (holder,))
        return {id_ for (id_,) in rows if id_ in slots}

    new = held(import_id)
    originals = {slots[id_][0] for id_ in new}
    replaced: set[int] = set()
    for earlier, earlier_name in imports:
        old = held(earlier)
        old_originals = {slots[id_][0] for id_ in old}
        is_version = (name == earlier_name and not name.startswith("(")) or len(old & new) > _SHARE * len(old)
        if is_version or len(old_originals & originals) >= _SHARE * min(len(old_originals), len(originals)):
            reworded = {
                slots[id_][1] for id_ in new - old if is_version and slots[id_][0] not in old_originals
            }
            replaced.update(
                id_ for id_ in old - new if slots[id_][0] in originals or slots[id_][1] in reworded
            )
    return replaced
