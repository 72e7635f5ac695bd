"""What a study found: its tables, and all that is needed to check or repeat it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .tables import Table, paragraph, plot
from .trials import Trial


@dataclass(frozen=True, repr=False)
class Findings:
    title: str
    tables: Sequence[Table]
    notes: Sequence[str]
    trials: Sequence[Trial]
    record: dict[str, Any]
    """The study's name, options, settings, seed, data hashes and metric signatures."""
    folder: Path

    @property
    def unanswered(self) -> int:
        return sum(trial.unanswered for trial in self.trials)

    def to_json(self) -> dict[str, Any]:
        tables = [table.to_json() for table in self.tables]
        return self.record | {"tables": tables, "notes": self.notes, "folder": str(self.folder)}

    def to_frame(self, table: int = 0) -> Any:
        """One of the tables as a pandas frame."""
        return self.tables[table].to_frame()

    def plot(self) -> Any:
        """A matplotlib figure, with a panel for each table."""
        return plot(self.tables)

    def save(self) -> None:
        whole = self.to_json() | {"trials": [trial.to_json() for trial in self.trials]}
        (self.folder / "study.json").write_text(json.dumps(whole, ensure_ascii=False, indent=1), "utf-8")
        (self.folder / "study.md").write_text(f"{self!r}\n", "utf-8")
        with (self.folder / "outputs.jsonl").open("w", encoding="utf-8") as file:
            for number, trial in enumerate(self.trials):
                for sentence in trial.sentences():
                    print(json.dumps({"trial": number, "setting": trial.setting} | sentence), file=file)

    def __repr__(self) -> str:
        return "\n\n".join([self.title, *map(repr, self.tables), "\n".join(self.notes)])

    def _repr_html_(self) -> str:
        tables = [table._repr_html_() for table in self.tables]
        return "".join([paragraph(self.title, "h3"), *tables, *map(paragraph, self.notes)])
