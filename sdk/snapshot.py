"""A project at one moment, packed so that machines with no shared disk can translate against it."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import ClassVar

from ..agents.retriever import Retriever
from ..core.recipes import Recipe
from ..core.segments import Segment
from ..core.translations import Translation
from ..models import USUAL_CONCURRENCY
from .pipeline import Pipeline
from .workspace import Workspace

_PIECE_BYTES = 32 * 2**20
_PREFIX = "everglot-snapshot-"
_SHARED_CAPS = {"concurrency", "requests_per_minute", "tokens_per_minute"}


def pack(workspace: Workspace, recipe: Recipe, reverse: bool, workers: int) -> Iterator[bytes]:
    """The snapshot, piece by piece. Like the project, it holds no key."""
    settings = workspace.settings
    # Once here, rather than in every worker. It also leaves them nothing to write to a Chroma server.
    Retriever(workspace.knowledge(reverse).pool, recipe, settings.seed).demonstrations(["."])
    if recipe.evidence:
        workspace.lexicons.current()
    caps = {"concurrency": USUAL_CONCURRENCY} | settings.model_dump(include=_SHARED_CAPS, exclude_none=True)
    shares = {name: max(cap // workers, 1) for name, cap in caps.items()}
    with TemporaryDirectory(prefix=_PREFIX) as scratch:
        folder = Path(scratch, "project")
        folder.mkdir()
        workspace.copy_to(folder)
        settings.model_copy(update=shares).write(folder)
        with Path(shutil.make_archive(str(folder), "zip", folder)).open("rb") as archive:
            yield from iter(partial(archive.read, _PIECE_BYTES), b"")


class Replica:
    """A worker's own copy of a snapshot. A process keeps one, with its models loaded, from shard to shard."""

    _current: ClassVar["Replica | None"] = None

    def __init__(self, name: str, pieces: Iterable[bytes]) -> None:
        self._name = name
        self._scratch = TemporaryDirectory(prefix=f"{_PREFIX}{name}-")
        archive, folder = Path(self._scratch.name, "project.zip"), Path(self._scratch.name, "project")
        with archive.open("wb") as file:
            file.writelines(pieces)
        shutil.unpack_archive(archive, folder)
        archive.unlink()
        self.workspace = Workspace(folder)

    @classmethod
    def of(cls, name: str, pieces: Iterable[bytes]) -> "Replica":
        """The pieces are read only if this process does not have the snapshot yet."""
        if cls._current and cls._current._name != name:
            cls._current.workspace.close()
            cls._current = None
        cls._current = cls._current or cls(name, pieces)
        return cls._current

    def translate(self, segments: Sequence[Segment], recipe: Recipe, reverse: bool) -> list[Translation]:
        return Pipeline(self.workspace.knowledge(reverse), recipe).run(segments)


def remove_replicas(name: str) -> None:
    """Delete this machine's copies of a snapshot, also those of workers that were killed."""
    for folder in Path(gettempdir()).glob(f"{_PREFIX}{name}-*"):
        shutil.rmtree(folder, ignore_errors=True)
