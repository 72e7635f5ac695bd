"""The record's runs: what each cost, and the translations it finished."""

import json
from collections.abc import Iterable

from ..core.chat import Usage
from ..core.translations import Translation
from .database import Database
from .history import Track


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, kind: str, track: Track) -> int:
        query = "INSERT INTO runs (kind, method, reverse, model) VALUES (?, ?, ?, ?) RETURNING id"
        return int(self._database.rows(query, kind, *track)[0][0])

    def note(self, run: int, usage: Usage, translations: Iterable[Translation] = ()) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE runs SET calls = calls + ?, prompt_tokens = prompt_tokens + ?,"
                " completion_tokens = completion_tokens + ? WHERE id = ?",
                (usage.calls, usage.prompt_tokens, usage.completion_tokens, run),
            )
            connection.executemany(
                "INSERT INTO translations (run_id, source, target, score, reasons, via)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (run, each.source, each.target, each.score, json.dumps(each.reasons), each.via)
                    for each in translations
                    if each.target
                ],
            )

    def finished(self, kind: str, track: Track) -> dict[str, str]:
        """Each source that runs of this kind have translated, with its latest translation."""
        query = (
            "SELECT source, target FROM translations JOIN runs ON runs.id = run_id"
            " WHERE kind = ? AND method = ? AND reverse = ? AND model = ? ORDER BY translations.id"
        )
        return dict(self._database.rows(query, kind, *track))

    def usage(self) -> Usage:
        (totals,) = self._database.rows(
            "SELECT total(calls), total(prompt_tokens), total(completion_tokens) FROM runs"
        )
        return Usage(*map(int, totals))
