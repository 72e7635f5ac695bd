"""Looking into a project's pairs, and taking them out again."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..core.pairs import Origin, Pair
from ..core.phrasing import counted
from ..core.words import fold
from ..formats.text import FilePath
from ..stores.imports import Import, Imports
from .workspace import Workspace


@dataclass(frozen=True, slots=True)
class Removed:
    pairs: int
    texts: int = 0
    """Lines of monolingual text."""
    restored: int = 0
    """Older pairs that the removed ones had superseded."""

    def __str__(self) -> str:
        removed = f"{counted(self.texts, 'line')} of text" if self.texts else counted(self.pairs, "pair")
        if self.texts and self.pairs:
            removed += f" and {counted(self.pairs, 'pair')}"
        restored = f"; restored {counted(self.restored, 'older pair')}" if self.restored else ""
        return f"Removed {removed}{restored}."


class Memory:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._table = workspace.record.pairs
        self._imports = Imports(workspace.record.database)

    def pairs(
        self, search: str = "", *, origin: str | None = None, added_by: int | FilePath | None = None
    ) -> list[Pair]:
        """The live pairs, oldest first. `search` is looked for in both sides and the context, in any case."""
        if origin is not None and origin not in list(Origin):
            raise InputError(f"Unknown origin {origin!r}; choose human, teacher or self.")
        pairs = [pair for pair in self._table.live() if origin in (None, pair.origin)]
        if added_by is not None:
            held = {id_ for each in self._named(added_by) for id_ in self._imports.pair_ids(each.id)}
            pairs = [pair for pair in pairs if pair.id in held]
        if wanted := fold(search):
            pairs = [
                pair for pair in pairs if wanted in fold(f"{pair.source}\n{pair.target}\n{pair.context}")
            ]
        return pairs

    def imports(self) -> list[Import]:
        """One for each `add` of new data, oldest first."""
        return self._imports.all()

    def remove(self, pairs: Iterable[Pair | int]) -> Removed:
        """Erase pairs, given as such or by id, and what was learned from them."""
        ids = [pair.id if isinstance(pair, Pair) else pair for pair in pairs]
        with self._workspace.record.database.transaction():
            if unknown := set(ids).difference(pair.id for pair in self._table.live()):
                raise InputError(f"There is no pair {min(unknown)}; `everglot pairs` lists them.")
            removed = Removed(self._table.remove(ids))
        return self._forget(removed)

    def remove_import(self, which: int | FilePath) -> Removed:
        """Undo an import, by its id, or every import of a file, by its name. What others hold too stays."""
        with self._workspace.record.database.transaction():
            counts = [self._imports.remove(each.id) for each in self._named(which)]
        return self._forget(Removed(*map(sum, zip(*counts, strict=True))))

    def _named(self, which: int | FilePath) -> list[Import]:
        imports = self.imports()
        path = Path(str(which))
        found = (
            [each for each in imports if str(each.id) == str(which)]
            or [each for each in imports if each.name == str(path.resolve())]
            or [each for each in imports if Path(each.name).name == str(which)]
        )
        if len({each.name for each in found}) != 1:
            count = "more than one" if found else "no"
            raise InputError(
                f"There is {count} import {str(which)!r}; `everglot imports` lists their numbers."
            )
        return found

    def _forget(self, removed: Removed) -> Removed:
        """The rest catches up by itself, but the lexicon and unfinished runs hold the very words."""
        if removed.pairs or removed.texts:
            self._workspace.lexicons.clear()
            self._workspace.record.journal.clear()
        return removed
