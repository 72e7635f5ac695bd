"""The record's pairs and monolingual text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..core.pairs import Origin, Pair, Side, serving
from ..core.segments import segment_key
from .database import Database
from .pair_rows import COLUMNS, as_pair, erase, insert, keys_of, reject, store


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
            stored = (store(connection, pair, keys_of(pair)) for pair in pairs)
            return sum(each.is_new for each in stored if each)

    def correct(self, pair: Pair, side: Side) -> None:
        """Make a human pair the only translation of its text on `side`, in its context."""
        keys = keys_of(pair)
        with self._database.transaction() as connection:
            text = getattr(pair, side)
            humans = [each for each in self.with_text(text, side) if each.origin is Origin.HUMAN]
            contexts = {pair.context}
            if not pair.context:
                turned = [each if side is Side.SOURCE else each.reversed() for each in humans]
                contexts.update(each.context for each in serving(turned, ""))
            same = [each.id for each in humans if keys_of(each) == keys and each.context == pair.context]
            rivals = connection.execute(
                f"SELECT id, context FROM pairs WHERE {side}_key = ?", (segment_key(text),)
            ).fetchall()
            reject(connection, [id_ for id_, context in rivals if context in contexts and id_ not in same])
            if same:
                connection.execute("UPDATE pairs SET imported = 0 WHERE id = ?", same[:1])
            else:
                insert(connection, pair, keys, imported=False)

    def retire(self, ids: Iterable[int]) -> None:
        with self._database.transaction() as connection:
            reject(connection, ids)

    def remove(self, ids: Sequence[int]) -> int:
        """Erase pairs. They may be added anew, and so may what a correction among them had rejected."""
        with self._database.transaction() as connection:
            for id_ in ids:
                # Nor must what the pair had outranked come back in its place.
                connection.execute(
                    "UPDATE pairs SET fate = 'removed', source = '', target = '' FROM pairs AS gone"
                    " WHERE gone.id = ? AND pairs.retired"
                    " AND (pairs.source_key = gone.source_key OR pairs.target_key = gone.target_key)"
                    " AND iif(pairs.fate IS NULL, gone.origin = 'human' AND NOT gone.imported,"
                    " pairs.origin != gone.origin)",
                    (id_,),
                )
            return erase(connection, ids)

    def live(self) -> list[Pair]:
        """Oldest first."""
        query = f"SELECT {COLUMNS} FROM pairs WHERE NOT retired ORDER BY id"
        return [as_pair(row) for row in self._database.rows(query)]

    def with_text(self, text: str, side: Side) -> list[Pair]:
        """The live pairs that have this segment on `side`, newest first."""
        query = f"SELECT {COLUMNS} FROM pairs WHERE {side}_key = ? AND NOT retired ORDER BY id DESC"
        return [as_pair(row) for row in self._database.rows(query, segment_key(text))]

    def first_trusted(self, count: int) -> list[Pair]:
        query = f"SELECT {COLUMNS} FROM pairs WHERE origin != 'self' AND NOT retired ORDER BY id LIMIT ?"
        return [as_pair(row) for row in self._database.rows(query, count)]

    def counts(self) -> dict[Origin, int]:
        found = dict(
            self._database.rows("SELECT origin, count(*) FROM pairs WHERE NOT retired GROUP BY origin")
        )
        return {origin: found.get(origin, 0) for origin in Origin}

    def changes(self, since: Mark, trusted: bool | None = None) -> Changes:
        """What was added and what was retired after `since`, oldest first: of all pairs, or of one trust."""
        # The newest change gives the mark, whatever its pair.
        rows = self._database.rows(
            f"SELECT {COLUMNS}, retired, (origin = 'self') IS NOT ? AS wanted, revision, token"
            " FROM pair_changes JOIN pairs ON id = pair_id WHERE revision > ?"
            " AND (wanted OR revision = (SELECT max(revision) FROM pair_changes)) ORDER BY revision",
            trusted,
            since.revision,
        )
        return Changes(
            added=[as_pair(row) for row in rows if row[8] and not row[7]],
            retired=list({row[5]: as_pair(row) for row in rows if row[8] and row[7]}.values()),
            mark=Mark(*rows[-1][9:]) if rows else since,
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
        newest = "SELECT id, hex(key), (SELECT count(*) FROM monolingual) FROM monolingual ORDER BY id DESC"
        return repr(self._database.rows(f"{newest} LIMIT 1"))

    def remove_monolingual(self, texts: Iterable[str]) -> None:
        rows = [(text,) for text in texts]
        with self._database.transaction() as connection:
            connection.executemany(
                "DELETE FROM held_texts WHERE text_id IN (SELECT id FROM monolingual WHERE text = ?)", rows
            )
            connection.executemany("DELETE FROM monolingual WHERE text = ?", rows)
