"""Work that is paid for but not yet delivered. It is what lets an interrupted command resume."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from .database import Database

T = TypeVar("T")
_KEPT_FOR = "-30 days"
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
_AMONG = "job = ? AND item IN (SELECT value FROM json_each(?))"


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, job: str, values: Mapping[str, object]) -> None:
        rows = [
            (job, item, _adapter(type(value)).dump_json(value).decode()) for item, value in values.items()
        ]
        with self._database.transaction() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO undelivered (job, item, value) VALUES (?, ?, ?)", rows
            )

    def find(self, job: str, items: Iterable[str], kind: type[T]) -> dict[str, T]:
        query = f"SELECT item, value FROM undelivered WHERE {_AMONG} AND created > datetime('now', ?)"
        rows = self._database.rows(query, job, json.dumps(list(items)), _KEPT_FOR)
        try:
            return {item: _adapter(kind).validate_json(value) for item, value in rows}
        except ValidationError:
            return {}  # Left by a release whose values had another shape; the work is done again.

    def drop(self, job: str, items: Iterable[str]) -> None:
        self._database.rows(f"DELETE FROM undelivered WHERE {_AMONG}", job, json.dumps(list(items)))

    def rename(self, job: str, new_name: str) -> None:
        self._database.rows("UPDATE OR REPLACE undelivered SET job = ? WHERE job = ?", new_name, job)

    def clear(self) -> None:
        self._database.rows("DELETE FROM undelivered")

    def close(self, job: str) -> None:
        """Forget a job, and whatever was abandoned long ago."""
        self._database.rows(
            "DELETE FROM undelivered WHERE job = ? OR created < datetime('now', ?)", job, _KEPT_FOR
        )
