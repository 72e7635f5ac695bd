"""The record's bad cases, and the recipes that were proposed in answer to them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from ..core.chat import Usage
from ..core.proposals import Proposal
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
_PROPOSAL = """id, recipe, version, evidence, created, replaces, usage
    FROM recipes WHERE method = ? AND reverse = ? AND model = ?"""


class Track(NamedTuple):
    """One line of recipes. What was learned for one model or direction says nothing about another."""

    method: Method
    reverse: bool
    model: str


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def file_bad_cases(self, cases: Iterable[BadCase], reverse: bool, model: str | None) -> int:
        rows = [
            (reverse, case.source, case.output, json.dumps(case.reasons), model, _key(case, reverse))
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

    def bad_cases(self, reverse: bool) -> list[BadCase]:
        """Oldest first."""
        return self._bad_cases("FROM bad_cases WHERE reverse = ?", reverse)

    def bad_sources(self, reverse: bool) -> list[str]:
        rows = self._database.rows("SELECT DISTINCT source FROM bad_cases WHERE reverse = ?", reverse)
        return [source for (source,) in rows]

    def unused_bad_case_count(self, track: Track) -> int:
        return int(self._database.rows(f"SELECT count(*) {_UNUSED}", track.reverse, track.method)[0][0])

    def unused_bad_cases(self, track: Track) -> list[BadCase]:
        """Those that this method's optimizer has not seen yet, oldest first."""
        return self._bad_cases(_UNUSED, track.reverse, track.method)

    def propose(
        self,
        track: Track,
        replaces: Recipe,
        recipe: Recipe,
        adopted: bool,
        evidence: dict[str, Any],
        used: Sequence[BadCase] = (),
        usage: Usage | None = None,
    ) -> None:
        """`used` are the bad cases behind it. Those that the round itself came upon are filed now."""
        values = replaces.to_json(), recipe.to_json(), evidence, asdict(usage or Usage())
        with self._database.transaction() as connection:
            version = self.version(track) + 1 if adopted else None
            recipe_id = connection.execute(
                "INSERT INTO recipes (method, reverse, model, version, replaces, recipe, evidence, usage)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*track, version, *map(json.dumps, values)),
            ).lastrowid
            self.file_bad_cases(used, track.reverse, track.model)
            connection.executemany(
                "INSERT OR IGNORE INTO used_bad_cases SELECT id, ? FROM bad_cases WHERE key = ?",
                [(recipe_id, _key(case, track.reverse)) for case in used],
            )

    def proposals(self, track: Track, with_bad_cases: bool = False) -> list[Proposal]:
        """Oldest first."""
        rows = self._database.rows(f"SELECT {_PROPOSAL} ORDER BY id", *track)
        return [self._proposal(row, with_bad_cases) for row in rows]

    def current(self, track: Track) -> Proposal | None:
        """The latest one adopted; None while the starting recipe stands."""
        rows = self._database.rows(f"SELECT {_PROPOSAL} AND version ORDER BY id DESC LIMIT 1", *track)
        return self._proposal(rows[0], False) if rows else None

    def version(self, track: Track) -> int:
        current = self.current(track)
        return (current and current.version) or FIRST_VERSION

    def _proposal(self, row: Sequence[Any], with_bad_cases: bool) -> Proposal:
        id_, recipe, version, evidence, created, replaces, usage = row
        behind = "FROM bad_cases JOIN used_bad_cases ON id = bad_case_id WHERE recipe_id = ?"
        return Proposal(
            Recipe.from_json(json.loads(recipe)),
            version,
            json.loads(evidence),
            created,
            replaces and Recipe.from_json(json.loads(replaces)),
            usage and Usage(**json.loads(usage)),
            tuple(self._bad_cases(behind, id_)) if with_bad_cases else (),
        )

    def _bad_cases(self, clause: str, *parameters: object) -> list[BadCase]:
        rows = self._database.rows(f"SELECT source, output, reasons, id {clause} ORDER BY id", *parameters)
        return [
            BadCase(source, output, tuple(map(Reason, json.loads(why))), id_)
            for source, output, why, id_ in rows
        ]


def _key(case: BadCase, reverse: bool) -> str:
    return fingerprint(reverse, case.source, case.output)
