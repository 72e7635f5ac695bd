"""Imports: which `add` holds which pairs and texts, and which later one has taken a pair's place."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

from ..core.pairs import Pair, Side
from ..core.segments import fingerprint, segment_key
from .database import Database
from .pair_rows import COLUMNS, as_pair, erase, insert, keys_of, set_aside, store
from .pair_table import PairTable
from .revisions import replaced_by

_IS_REPLACED = (
    "imported AND (SELECT max(import_id) FROM replaced_pairs WHERE pair_id = pairs.id)"
    " > (SELECT max(import_id) FROM held_pairs WHERE pair_id = pairs.id)"
)


@dataclass(frozen=True, slots=True)
class Import:
    id: int
    name: str
    """The file's full path, or words in brackets for what came from no file."""
    created: str
    pairs: int
    superseded: int
    """Its pairs that a later file, a correction or a higher origin has replaced."""
    texts: int
    """Lines of monolingual text."""


class Taken(NamedTuple):
    added: int
    superseded: int = 0


class Imports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, pairs: Sequence[Pair], original: Side | None) -> Taken:
        """Store one import. A file gives its `original` side, and may revise an earlier import."""
        keys = [keys_of(pair) for pair in pairs]
        digest = fingerprint(
            sorted({(*k, p.context, p.origin.value) for k, p in zip(keys, pairs, strict=True)})
        )
        with self._database.transaction() as connection:
            repeated = connection.execute("SELECT id FROM imports WHERE digest = ?", (digest,)).fetchone()
            id_ = _import_id(connection, name, digest)
            stored = [
                each for p, k in zip(pairs, keys, strict=True) if (each := store(connection, p, k, True))
            ]
            # Old data under a new name is no newer word on a pair that has been replaced since.
            connection.executemany(
                "INSERT OR IGNORE INTO held_pairs SELECT ?, id FROM pairs"
                " WHERE id = ? AND NOT (retired AND ?)",
                [(id_, each.id, bool(repeated)) for each in stored],
            )
            if original and not repeated:
                connection.executemany(
                    "INSERT INTO replaced_pairs VALUES (?, ?)",
                    [(pair_id, id_) for pair_id in replaced_by(connection, id_, name, original)],
                )
            elif repeated:
                connection.execute(
                    "INSERT OR IGNORE INTO replaced_pairs SELECT id, ? FROM replaced_pairs"
                    " JOIN pairs ON id = pair_id WHERE import_id = ? AND retired",
                    (id_, *repeated),
                )
            superseded = _set_aside_replaced(connection)
            restored = _restore(connection, {each.id for each in stored if not each.is_new})
        return Taken(sum(each.is_new for each in stored) + restored, superseded)

    def add_texts(self, name: str, texts: Sequence[str], side: Side) -> int:
        keys = sorted({segment_key(text) for text in texts})
        with self._database.transaction() as connection:
            added = PairTable(self._database).add_monolingual(texts, side)
            id_ = _import_id(connection, name, fingerprint(side.value, keys))
            connection.executemany(
                "INSERT OR IGNORE INTO held_texts SELECT ?, id FROM monolingual WHERE side = ? AND key = ?",
                [(id_, side, key) for key in keys],
            )
        return added

    def all(self) -> list[Import]:
        """Oldest first."""
        held = "SELECT count(*) FROM held_pairs JOIN pairs ON pairs.id = pair_id WHERE import_id = imports.id"
        rows = self._database.rows(
            f"SELECT id, name, created, ({held} AND NOT retired), ({held} AND retired),"
            " (SELECT count(*) FROM held_texts WHERE import_id = imports.id) FROM imports ORDER BY id"
        )
        return [Import(*row) for row in rows]

    def pair_ids(self, id_: int) -> set[int]:
        return {
            pair for (pair,) in self._database.rows("SELECT pair_id FROM held_pairs WHERE import_id = ?", id_)
        }

    def remove(self, id_: int) -> tuple[int, int, int]:
        """Erase the pairs and texts that only it holds, restore what it superseded, and count all three."""
        with self._database.transaction() as connection:
            orphans = connection.execute(
                "SELECT id FROM pairs JOIN held_pairs ON id = pair_id WHERE import_id = ?1 AND imported"
                " AND NOT EXISTS (SELECT 1 FROM held_pairs WHERE pair_id = id AND import_id != ?1)",
                (id_,),
            ).fetchall()
            texts = connection.execute(
                "DELETE FROM monolingual WHERE id IN (SELECT text_id FROM held_texts WHERE import_id = ?1"
                " EXCEPT SELECT text_id FROM held_texts WHERE import_id != ?1)",
                (id_,),
            ).rowcount
            for table in ("held_pairs", "held_texts", "replaced_pairs"):
                connection.execute(f"DELETE FROM {table} WHERE import_id = ?", (id_,))
            connection.execute("DELETE FROM imports WHERE id = ?", (id_,))
            pairs = erase(connection, [pair_id for (pair_id,) in orphans]) + _set_aside_replaced(connection)
            return pairs, texts, _restore(connection)


def _import_id(connection: Connection, name: str, digest: str) -> int:
    known = connection.execute(
        "SELECT id FROM imports WHERE name = ? AND digest = ?", (name, digest)
    ).fetchall()
    rows = (
        known
        or connection.execute(
            "INSERT INTO imports (name, digest) VALUES (?, ?) RETURNING id", (name, digest)
        ).fetchall()
    )
    return int(rows[0][0])


def _set_aside_replaced(connection: Connection) -> int:
    query = f"SELECT id FROM pairs WHERE id IN (SELECT pair_id FROM replaced_pairs) AND {_IS_REPLACED}"
    return set_aside(connection, [id_ for (id_,) in connection.execute(query)])


def _restore(connection: Connection, among: Collection[int] | None = None) -> int:
    """Bring back the pairs that nothing supersedes any more, each in a new row: derived data expects that."""
    rows = connection.execute(
        f"SELECT {COLUMNS}, imported FROM pairs WHERE fate = 'superseded' AND ({_IS_REPLACED}) IS NOT 1"
    ).fetchall()
    waiting = [(as_pair(row), row[-1]) for row in rows if among is None or row[5] in among]
    restored = 0
    for pair, imported in sorted(waiting, key=lambda each: (-each[0].origin.rank, each[0].id)):
        if new := insert(connection, pair, keys_of(pair), imported):
            for table in ("held_pairs", "replaced_pairs"):
                connection.execute(f"UPDATE {table} SET pair_id = ? WHERE pair_id = ?", (new, pair.id))
            erase(connection, [pair.id])
            restored += 1
    return restored
