"""What has become of each file in the inbox, from one run to the next."""

import json
import os
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from ..stores.database import Database

LEDGER_FILE = "inbox.sqlite"


class Outcome(StrEnum):
    TRANSLATED = "Translated"
    TAKEN_IN = "Taken in"
    REFUSED = "Refused"
    """Until the file changes."""
    WAITING = "Waiting"
    """For the next run."""


@dataclass(frozen=True, slots=True)
class Entry:
    outcome: str = Outcome.WAITING
    note: str = ""
    stamp: str = ""
    """The file's, when it met that outcome."""
    digest: str = ""
    """Of the content that was last translated or taken in."""
    outputs: tuple[str, ...] = ()
    """The digests of its latest translations. An outbox file with another one is a person's."""
    unanswered: int = 0
    """The segments that a working model left without a reply, at the last try."""
    turn: int = 0
    """Its place in the queue."""


class Ledger:
    def __init__(self, folder: Path) -> None:
        # Names are bytes, since a file's name need not be valid text.
        schema = "CREATE TABLE files (name BLOB PRIMARY KEY, entry TEXT NOT NULL) WITHOUT ROWID"
        self._database = Database(folder / LEDGER_FILE, [schema])
        rows = self._database.rows("SELECT name, entry FROM files")
        self._entries = {os.fsdecode(name): Entry(**json.loads(entry)) for name, entry in rows}
        self._last_turn = max((entry.turn for entry in self._entries.values()), default=0)

    def __getitem__(self, name: str) -> Entry:
        return self._entries.get(name, Entry())

    def update(self, name: str, **changes: Any) -> None:
        entry = self._entries[name] = replace(self[name], **changes)
        self._database.rows(
            "INSERT OR REPLACE INTO files VALUES (?, ?)", os.fsencode(name), json.dumps(asdict(entry))
        )

    def queue(self, name: str) -> None:
        """Put a file behind all the others."""
        self._last_turn += 1
        self.update(name, outcome=Outcome.WAITING, turn=self._last_turn)

    def close(self) -> None:
        self._database.close()
