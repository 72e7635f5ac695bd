"""The record's pairs and monolingual text."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..core.pairs import Origin, Pair, Side
from ..core.segments import segment_key
from .database import Database

_COLUMNS = "source, target, origin, original, model, id"


class Mark(NamedTuple):
    """A point in the history of the pairs."""

    revision: int = 0
    token: int = 0


class Changes(NamedTuple):
    added: list[Pair]
    retired: list[Pair]
    mark: Mark


class PairTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, pairs: Iterable[Pair]) -> int:
        """Store the pairs that are new and not outranked, retire those they outrank, and count the former."""
        with self._database.transaction() as connection:
            return sum(_add(connection, pair) for pair in pairs)

    def correct(self, pair: Pair, side: Side) -> None:
        """Make a human pair the only translation of its text on `side`."""
        keys = {Side.SOURCE: segment_key(pair.source), Side.TARGET: segment_key(pair.target)}
        with self._database.transaction() as connection:
            connection.execute(
                f"UPDATE pairs SET retired = 1 WHERE {side}_key = ? AND NOT retired"
                f" AND NOT ({side.other}_key = ? AND origin = 'human')",
                (keys[side], keys[side.other]),
            )
            _add(connection, pair, revive=True)

    def retire(self, ids: Iterable[int]) -> None:
        with self._database.transaction() as connection:
            connection.executemany("UPDATE pairs SET retired = 1 WHERE id = ?", [(id_,) for id_ in ids])

    def with_text(self, text: str, side: Side) -> list[Pair]:
        """The live pairs that have this segment on `side`, newest first."""
        query = f"SELECT {_COLUMNS} FROM pairs WHERE {side}_key = ? AND NOT retired ORDER BY id DESC"
        return [_pair(row) for row in self._database.rows(query, segment_key(text))]

    def first_trusted(self, count: int) -> list[Pair]:
        query = f"SELECT {_COLUMNS} FROM pairs WHERE origin != 'self' AND NOT retired ORDER BY id LIMIT ?"
        return [_pair(row) for row in self._database.rows(query, count)]

    def counts(self) -> dict[Origin, int]:
        found = dict(
            self._database.rows("SELECT origin, count(*) FROM pairs WHERE NOT retired GROUP BY origin")
        )
        return {origin: found.get(origin, 0) for origin in Origin}

    def changes(self, since: Mark) -> Changes:
        """What was added and what was retired after `since`, oldest first."""
        rows = self._database.rows(
            f"SELECT {_COLUMNS}, retired, revision, token FROM pair_changes JOIN pairs ON id = pair_id"
            " WHERE revision > ? ORDER BY revision",
            since.revision,
        )
        return Changes(
            added=[_pair(row) for row in rows if not row[6]],
            retired=list({row[5]: _pair(row) for row in rows if row[6]}.values()),
            mark=Mark(*rows[-1][7:]) if rows else since,
        )

    def has_passed(self, mark: Mark) -> bool:
        """False for a mark from another history, such as one that a restored backup has undone."""
        query = "SELECT 1 FROM pair_changes WHERE revision = ? AND token = ?"
        return mark == Mark() or bool(self._database.rows(query, *mark))

    def add_monolingual(self, texts: Sequence[str], side: Side) -> int:
        with self._database.transaction() as connection:
            return connection.executemany(
                "INSERT INTO monolingual (side, text, key) SELECT ?1, ?2, ?3"
                " WHERE NOT EXISTS (SELECT 1 FROM monolingual WHERE side = ?1 AND key = ?3)",
                [(side, text, segment_key(text)) for text in texts],
            ).rowcount

    def monolingual(self, side: Side) -> list[str]:
        return [
            text
            for (text,) in self._database.rows(
                "SELECT text FROM monolingual WHERE side = ? ORDER BY id", side
            )
        ]

    def monolingual_state(self) -> str:
        """Changes whenever the monolingual text does."""
        return repr(self._database.rows("SELECT id, hex(key) FROM monolingual ORDER BY id DESC LIMIT 1"))


def _add(connection: sqlite3.Connection, pair: Pair, revive: bool = False) -> bool:
    keys = segment_key(pair.source), segment_key(pair.target)
    twin = "SELECT 1 FROM pairs WHERE source_key = ? AND target_key = ? AND origin = ? AND retired <= ?"
    if connection.execute(twin, (*keys, pair.origin, not revive)).fetchone():
        return False
    rivals = connection.execute(
        "SELECT id, origin, original, source_key = ?1, target_key = ?2 FROM pairs"
        " WHERE (source_key = ?1 OR target_key = ?2) AND origin != ?3 AND NOT retired",
        (*keys, pair.origin),
    ).fetchall()
    outranked = []
    for id_, origin, original, same_source, same_target in rivals:
        rival_is_higher = Origin(origin).rank > pair.origin.rank
        # Two segments may rightly share a translation, so only the lower pair's original side counts.
        side = pair.original if rival_is_higher else original
        if side is None or (same_source if side == Side.SOURCE else same_target):
            if rival_is_higher:
                return False
            outranked.append((id_,))
    connection.executemany("UPDATE pairs SET retired = 1 WHERE id = ?", outranked)
    connection.execute(
        "INSERT INTO pairs (source, target, source_key, target_key, origin, original, model)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        (pair.source, pair.target, *keys, pair.origin, pair.original, pair.model),
    )
    return True


def _pair(row: Sequence[Any]) -> Pair:
    source, target, origin, original, model, id_ = row[:6]
    return Pair(source, target, Origin(origin), original and Side(original), model, id_)
