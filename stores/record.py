"""The record: everything that a project knows and could not work out again."""

from pathlib import Path

from ..core.errors import InputError
from .database import Database
from .glossary import TermTable
from .history import History
from .journal import Journal
from .pair_table import PairTable
from .runs import Runs

RECORD_FILE = "record.sqlite"
_MIGRATIONS = [
    path.read_text(encoding="utf-8") for path in sorted(Path(__file__).with_name("migrations").glob("*.sql"))
]


class Record:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / RECORD_FILE, _MIGRATIONS)
        self.pairs = PairTable(self.database)
        self.glossary = TermTable(self.database)
        self.history = History(self.database)
        self.runs = Runs(self.database)
        self.journal = Journal(self.database)

    def check_languages(self, source: str, target: str) -> None:
        """The pairs are in the languages that the record began with; settings must not relabel them."""
        if not self.database.rows("SELECT 1 FROM languages"):
            self.database.rows("INSERT OR IGNORE INTO languages VALUES (1, ?, ?)", source, target)
        (stored,) = self.database.rows("SELECT source, target FROM languages")
        if stored != (source, target):
            raise InputError(
                f"This project holds {stored[0]} to {stored[1]}, but its settings say {source} to {target};"
                " set them back, and use --reverse or a new project."
            )
