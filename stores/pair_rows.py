"""The rules by which one pair enters the record or leaves it. Callers hold a transaction."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from ..core.pairs import Origin, Pair, Side
from ..core.segments import segment_key

COLUMNS = "source, target, origin, original, model, id, context"
KEPT = "fate IS NOT 'removed'"

Keys = tuple[bytes, bytes]
_OTHER_ORIGINS = {origin: [other for other in Origin if other is not origin] for origin in Origin}


class Stored(NamedTuple):
    id: int
    is_new: bool


def keys_of(pair: Pair) -> Keys:
    return segment_key(pair.source), segment_key(pair.target)


def as_pair(row: Sequence[Any]) -> Pair:
    source, target, origin, original, model, id_, context = row[:7]
    return Pair(source, target, Origin(origin), original and Side(original), model, id_, context)


def store(connection: Connection, pair: Pair, keys: Keys, imported: bool = False) -> Stored | None:
    """The pair's row, which may be an old or a retired one. None if a pair of higher origin outranks it."""
    twin = connection.execute(
        "SELECT id FROM pairs WHERE source_key = ? AND target_key = ? AND origin = ? AND context = ?"
        f" AND {KEPT} ORDER BY retired LIMIT 1",
        (*keys, pair.origin, pair.context),
    ).fetchone()
    if twin:
        return Stored(twin[0], is_new=False)
    id_ = insert(connection, pair, keys, imported)
    return Stored(id_, is_new=True) if id_ else None


def insert(connection: Connection, pair: Pair, keys: Keys, imported: bool) -> int | None:
    """Unless it is outranked, give it a new row, and set aside the pairs that it outranks."""
    rivals = connection.execute(
        "SELECT id, origin, original, source_key = ?1, target_key = ?2 FROM pairs"
        " WHERE ((source_key = ?1 AND origin IN (?3, ?4)) OR (target_key = ?2 AND origin IN (?3, ?4)))"
        " AND NOT retired AND (?5 = '' OR context IN ('', ?5))",
        (*keys, *_OTHER_ORIGINS[pair.origin], pair.context),
    ).fetchall()
    outranked = []
    for id_, origin, original, same_source, same_target in rivals:
        rival_is_higher = Origin(origin).rank > pair.origin.rank
        # Two segments may rightly share a translation, so only the lower pair's original side counts.
        side = pair.original if rival_is_higher else original
        if side is None or (same_source if side == Side.SOURCE else same_target):
            if rival_is_higher:
                return None
            outranked.append(id_)
    if outranked:
        set_aside(connection, outranked)
    return connection.execute(
        "INSERT INTO pairs"
        " (source, target, source_key, target_key, origin, original, model, context, imported)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (pair.source, pair.target, *keys, pair.origin, pair.original, pair.model, pair.context, imported),
    ).lastrowid


def set_aside(connection: Connection, ids: Iterable[int]) -> int:
    """Retire live pairs in such a way that they can return."""
    query = "UPDATE pairs SET retired = 1, fate = 'superseded' WHERE id = ? AND NOT retired"
    return connection.executemany(query, [(id_,) for id_ in ids]).rowcount


def reject(connection: Connection, ids: Iterable[int]) -> None:
    """Retire pairs that were found wrong. Adding them again does nothing."""
    rows = [(id_,) for id_ in ids]
    connection.executemany("UPDATE pairs SET retired = 1 WHERE id = ? AND NOT retired", rows)
    connection.executemany(f"UPDATE pairs SET fate = NULL WHERE id = ? AND {KEPT}", rows)


def erase(connection: Connection, ids: Iterable[int]) -> int:
    """Take the pairs' text out of the record, and count those that were live. A rejection is remembered."""
    rows = [(id_,) for id_ in ids]
    live = connection.executemany(
        "UPDATE pairs SET retired = 1, fate = 'removed' WHERE id = ? AND NOT retired", rows
    ).rowcount
    connection.executemany(
        "UPDATE pairs SET source = '', target = '', fate = iif(fate IS NULL, NULL, 'removed') WHERE id = ?",
        rows,
    )
    connection.executemany("DELETE FROM held_pairs WHERE pair_id = ?", rows)
    connection.executemany("DELETE FROM replaced_pairs WHERE pair_id = ?", rows)
    return live
