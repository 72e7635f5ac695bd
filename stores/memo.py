"""Values that were costly to work out, kept by a key that covers all they depend on."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from ..core.segments import fingerprint
from .database import naming_disk_failures

T = TypeVar("T")


class Memo:
    """The file is open only while it is used, so it may be deleted or damaged at any other time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = FileLock(path.with_suffix(".lock"))

    def each(
        self, scope: object, items: Sequence[T], compute: Callable[[Sequence[T]], Sequence[Any]]
    ) -> list[Any]:
        """A JSON value for each item, computing the unknown ones together. None is never kept."""
        keys = {item: fingerprint(scope, item) for item in items}
        known = self._use(lambda memo: _values(memo, list(keys.values())))
        if missing := [item for item, key in keys.items() if key not in known]:
            fresh = {
                keys[item]: json.dumps(value) for item, value in zip(missing, compute(missing), strict=True)
            }
            insert = "INSERT OR REPLACE INTO memo SELECT ?1, ?2 WHERE ?2 != 'null'"
            self._use(lambda memo: memo.executemany(insert, fresh.items()))
            known |= {key: json.loads(value) for key, value in fresh.items()}
        return [known[keys[item]] for item in items]

    def one(self, scope: object, compute: Callable[[], Any]) -> Any:
        return self.each(scope, [None], lambda _: [compute()])[0]

    def copy_to(self, path: Path) -> None:
        with closing(sqlite3.connect(path)) as copy:
            self._use(lambda memo: memo.backup(copy))

    def clear(self) -> None:
        with self._lock:
            for path in self._path.parent.glob(f"{self._path.name}*"):
                path.unlink()

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock:
            try:
                return self._transact(work)
            except (sqlite3.DatabaseError, ValueError):
                self.clear()
                return self._transact(work)

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with naming_disk_failures(self._path), closing(sqlite3.connect(self._path)) as memo, memo:
            memo.execute("CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID")
            return work(memo)


def _values(memo: sqlite3.Connection, keys: list[str]) -> dict[str, Any]:
    query = "SELECT key, value FROM memo WHERE key IN (SELECT value FROM json_each(?))"
    return {key: json.loads(value) for key, value in memo.execute(query, [json.dumps(keys)])}
