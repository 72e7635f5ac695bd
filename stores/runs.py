"""The record's runs: what each cost, and the translations it finished."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from ..core.chat import Usage
from ..core.translations import Translation
from .database import Database
from .history import Track


@dataclass(frozen=True, slots=True)
class PastRun:
    kind: str
    """translate, bootstrap or improve."""
    method: str
    reverse: bool
    model: str
    created: str
    usage: Usage
    translations: int
    doubtful: int
    mean_score: float | None


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def start(self, kind: str, track: Track) -> int:
        query = "INSERT INTO runs (kind, method, reverse, model) VALUES (?, ?, ?, ?) RETURNING id"
        return int(self._database.rows(query, kind, *track)[0][0])

    def charge(self, run: int, usage: Usage) -> None:
        self._database.rows(
            "UPDATE runs SET calls = calls + ?, prompt_tokens = prompt_tokens + ?,"
            " completion_tokens = completion_tokens + ?, cost = cost + ? WHERE id = ?",
            *astuple(usage),
            run,
        )

    def note(self, run: int, translations: Iterable[Translation]) -> None:
        with self._database.transaction() as connection:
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

    def past(self) -> list[PastRun]:
        """Oldest first."""
        rows = self._database.rows(
            "SELECT kind, method, reverse, model, created, calls, prompt_tokens, completion_tokens, cost,"
            " count(run_id), total(reasons != '[]'), avg(score)"
            " FROM runs LEFT JOIN translations ON runs.id = run_id GROUP BY runs.id ORDER BY runs.id"
        )
        return [
            PastRun(kind, method, bool(reverse), model, created, Usage(*spent), count, int(doubtful), score)
            for kind, method, reverse, model, created, *spent, count, doubtful, score in rows
        ]

    def usage(self) -> Usage:
        ((calls, read, written, cost),) = self._database.rows(
            "SELECT total(calls), total(prompt_tokens), total(completion_tokens), total(cost) FROM runs"
        )
        return Usage(int(calls), int(read), int(written), cost)
