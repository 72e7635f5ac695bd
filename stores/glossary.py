"""The glossary's terms in the record."""

import json
from collections.abc import Collection, Sequence

from ..core.glossary import Term
from ..core.pairs import Side
from .database import Database

_AMONG = "IN (SELECT value FROM json_each(?))"


class TermTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def state(self) -> int:
        return int(self._database.rows("SELECT token FROM glossary_state")[0][0])

    def count(self) -> int:
        return int(self._database.rows("SELECT count(*) FROM terms")[0][0])

    def terms(self, reverse: bool) -> list[Term]:
        sides = "target, source" if reverse else "source, target"
        return [Term(*row) for row in self._database.rows(f"SELECT {sides}, note FROM terms ORDER BY id")]

    def replace(self, texts: Collection[str], side: Side, terms: Sequence[Term] = ()) -> list[Term]:
        """Put `terms` in place of those that have one of the texts on that side, and return the old ones."""
        among, wanted = f"FROM terms WHERE {side} {_AMONG}", json.dumps(list(texts))
        with self._database.transaction() as connection:
            rows = connection.execute(f"SELECT source, target, note {among} ORDER BY id", [wanted])
            old = [Term(*row) for row in rows]
            if old != list(terms):
                connection.execute(f"DELETE {among}", [wanted])
                connection.executemany(
                    "INSERT OR REPLACE INTO terms (source, target, note) VALUES (?, ?, ?)",
                    [(term.source, term.target, term.note) for term in terms],
                )
                connection.execute("UPDATE glossary_state SET token = random()")
        return old
