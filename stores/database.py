"""A SQLite file that threads and processes can share."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..core.errors import InputError

_BUSY_SECONDS = 120


def disk_failure(path: Path, cause: object) -> OSError:
    return OSError(f"Cannot write to {path} ({cause}); free some disk space, and run the command again.")


@contextmanager
def naming_disk_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise disk_failure(path, error) from None
        raise


class Database:
    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        """Open the file and bring it up to date. Its schema version is the number of scripts it has run."""
        self.path = path
        self._lock = threading.RLock()
        try:
            self._connection = sqlite3.connect(
                path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            # Only closing moves the last changes from the log into the file, which is what people back up.
            weakref.finalize(self, self._connection.close)
            if self._version() != len(migrations):
                self._migrate(migrations)
        except sqlite3.DatabaseError as error:
            raise InputError(f"Cannot open {path}: {error}.") from None

    def _version(self) -> int:
        return int(self.rows("PRAGMA user_version")[0][0])

    def _migrate(self, migrations: Sequence[str]) -> None:
        if self._version() > len(migrations):
            raise InputError(f"{self.path} was written by a newer Everglot; upgrade to open it.")
        self.rows("PRAGMA journal_mode = WAL")
        with self.transaction() as connection:
            for script in migrations[self._version() :]:
                # Not `executescript`, which commits first and could leave half a schema behind.
                for statement in script.split(";\n\n"):
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(migrations)}")

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self._lock, naming_disk_failures(self.path):
            return self._connection.execute(query, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of it or none of it. A transaction inside another is part of the outer one."""
        with self._lock, naming_disk_failures(self.path):
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection

    def copy_to(self, path: Path) -> None:
        with self._lock, naming_disk_failures(path), closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
