"""The record's finished translations, as a reviewer is offered them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..core.segments import fingerprint
from ..core.verdicts import Reason
from .database import Database

_SELECT = """SELECT translations.id, source, target, score, reasons, reverse
    FROM translations JOIN runs ON runs.id = run_id"""


@dataclass(frozen=True, slots=True)
class ForReview:
    number: int
    source: str
    target: str
    score: float | None
    reasons: tuple[Reason, ...]
    reverse: bool

    @property
    def id(self) -> str:
        """Another project has the same numbers, so the id also names the text."""
        return f"r{self.number}-{fingerprint(self.source, self.target)[:6]}"

    def row(self) -> dict[str, Any]:
        return {"source": self.source, "target": self.target, "doubts": ", ".join(self.reasons)}


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self, reverse: bool, count: int) -> list[ForReview]:
        """The newest machine translation of each source, newest first."""
        rows = self._database.rows(
            f"{_SELECT} WHERE reverse = ? AND via NOT IN ('memory', 'given')"
            " GROUP BY source HAVING translations.id = max(translations.id) ORDER BY 1 DESC LIMIT ?",
            reverse,
            count,
        )
        return list(map(_for_review, rows))

    def find(self, id_: str) -> ForReview | None:
        rows = self._database.rows(f"{_SELECT} WHERE translations.id = ?", id_[1:].partition("-")[0])
        return next((each for each in map(_for_review, rows) if each.id == id_.lower()), None)

    def hand_back(self, item: ForReview, target: str) -> bool:
        """False if this very text is what was last handed back for it."""
        query = (
            "INSERT INTO reviews VALUES (?1, ?2)"
            " ON CONFLICT DO UPDATE SET target = ?2 WHERE target != ?2 RETURNING 1"
        )
        return bool(self._database.rows(query, item.number, target))


def _for_review(row: Sequence[Any]) -> ForReview:
    number, source, target, score, reasons, reverse = row
    return ForReview(number, source, target, score, tuple(map(Reason, json.loads(reasons))), bool(reverse))
