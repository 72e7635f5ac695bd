"""The record's bad cases, and the recipes that were proposed in answer to them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..core.recipes import Method, Recipe
from ..core.segments import fingerprint
from ..core.translations import BadCase
from ..core.verdicts import Reason
from .database import Database

FIRST_VERSION = 1
"""The starting recipe's version. It is not stored."""

_UNUSED = """FROM bad_cases WHERE reverse = ?1 AND NOT EXISTS (
    SELECT 1 FROM used_bad_cases JOIN recipes ON recipes.id = recipe_id
    WHERE bad_case_id = bad_cases.id AND method = ?2)"""


class Track(NamedTuple):
    """One line of recipes. What was learned for one model or direction says nothing about another."""

    method: Method
    reverse: bool
    model: str


@dataclass(frozen=True)
class Proposal:
    recipe: Recipe
    version: int | None
    """None if it was not adopted."""
    evidence: dict[str, Any]
    created: str


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def file_bad_cases(self, cases: Iterable[BadCase], reverse: bool, model: str | None) -> int:
        rows = [
            (
                reverse,
                case.source,
                case.output,
                json.dumps(case.reasons),
                model,
                fingerprint(reverse, case.source, case.output),
            )
            for case in cases
        ]
        with self._database.transaction() as connection:
            return connection.executemany(
                "INSERT OR IGNORE INTO bad_cases (reverse, source, output, reasons, model, key)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                rows,
            ).rowcount

    def bad_case_count(self) -> int:
        return int(self._database.rows("SELECT count(*) FROM bad_cases")[0][0])

    def unused_bad_case_count(self, track: Track) -> int:
        return int(self._database.rows(f"SELECT count(*) {_UNUSED}", track.reverse, track.method)[0][0])

    def unused_bad_cases(self, track: Track) -> list[BadCase]:
        """Those that this method's optimizer has not seen yet, oldest first."""
        rows = self._database.rows(
            f"SELECT source, output, reasons, id {_UNUSED} ORDER BY id", track.reverse, track.method
        )
        return [
            BadCase(source, output, tuple(map(Reason, json.loads(why))), id_)
            for source, output, why, id_ in rows
        ]

    def propose(
        self, track: Track, recipe: Recipe, adopted: bool, evidence: dict[str, Any], used: Iterable[BadCase]
    ) -> None:
        with self._database.transaction() as connection:
            current = self.current(track)
            version = (current.version if current and current.version else FIRST_VERSION) + 1
            recipe_id = connection.execute(
                "INSERT INTO recipes (method, reverse, model, version, recipe, evidence)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (*track, version if adopted else None, json.dumps(recipe.to_json()), json.dumps(evidence)),
            ).lastrowid
            connection.executemany(
                "INSERT INTO used_bad_cases VALUES (?, ?)", [(case.id, recipe_id) for case in used]
            )

    def proposals(self, track: Track) -> list[Proposal]:
        """Oldest first."""
        rows = self._database.rows(
            "SELECT recipe, version, evidence, created FROM recipes"
            " WHERE method = ? AND reverse = ? AND model = ? ORDER BY id",
            *track,
        )
        return [
            Proposal(Recipe.from_json(json.loads(recipe)), version, json.loads(evidence), created)
            for recipe, version, evidence, created in rows
        ]

    def current(self, track: Track) -> Proposal | None:
        """The latest one adopted; None while the starting recipe stands."""
        return next((each for each in reversed(self.proposals(track)) if each.version), None)
