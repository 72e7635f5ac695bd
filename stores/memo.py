"""Values that were costly to work out, kept by a key that covers all they depend on."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ..core.segments import fingerprint
from .database import Database

T = TypeVar("T")


class Memo:
    def __init__(self, path: Path) -> None:
        self._database = Database(
            path, ["CREATE TABLE memo (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID"]
        )

    def each(
        self, scope: object, items: Sequence[T], compute: Callable[[Sequence[T]], Sequence[Any]]
    ) -> list[Any]:
        """A JSON value for each item, computing the unknown ones together. None is never kept."""
        keys = {item: fingerprint(scope, item) for item in items}
        query = "SELECT key, value FROM memo WHERE key IN (SELECT value FROM json_each(?))"
        known = dict(self._database.rows(query, json.dumps(list(keys.values()))))
        if missing := [item for item, key in keys.items() if key not in known]:
            fresh = {
                keys[item]: json.dumps(value) for item, value in zip(missing, compute(missing), strict=True)
            }
            with self._database.transaction() as connection:
                connection.executemany(
                    "INSERT OR REPLACE INTO memo SELECT ?1, ?2 WHERE ?2 != 'null'", fresh.items()
                )
            known |= fresh
        return [json.loads(known[keys[item]]) for item in items]

    def one(self, scope: object, compute: Callable[[], Any]) -> Any:
        return self.each(scope, [None], lambda _: [compute()])[0]

    def copy_to(self, path: Path) -> None:
        self._database.copy_to(path)

    def close(self) -> None:
        self._database.close()
