"""What is known of the vector index from outside it: how far it has got, and what its files should hold."""

import hashlib
from pathlib import Path
from typing import Self
from uuid import uuid4

from pydantic import BaseModel

_STATE_FILE = "everglot.json"


class Progress(BaseModel):
    collection: str
    count: int = 0
    mark: tuple[int, int] = (0, 0)


class _Seal(BaseModel):
    written: tuple[int, int]
    """The file's size and time, which spare reading it again."""
    digest: str


class VectorState(BaseModel):
    stamp: str = ""
    """Changes with every write, so that other processes know to open Chroma afresh."""
    progress: dict[str, Progress] = {}
    seals: dict[str, _Seal] = {}

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None unless the index is as it was left, since Chroma does not check a graph that it reads."""
        try:
            state = cls.model_validate_json((folder / _STATE_FILE).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return state if _digests(state._sealed(folder)) == _digests(state.seals) else None

    def save(self, folder: Path, *, has_written: bool) -> None:
        seals = self._sealed(folder)
        if has_written or seals != self.seals:
            self.stamp, self.seals = uuid4().hex, seals
            partial = (folder / _STATE_FILE).with_suffix(".partial")
            partial.write_text(self.model_dump_json())
            partial.replace(folder / _STATE_FILE)

    def _sealed(self, folder: Path) -> dict[str, _Seal]:
        """The graphs' files. Chroma's SQLite file survives a kill, and reports its own damage."""
        seals = {}
        for path in folder.glob("*/*"):
            name, status = path.relative_to(folder).as_posix(), path.stat()
            written, known = (status.st_size, status.st_mtime_ns), self.seals.get(name)
            seals[name] = (
                known if known and known.written == written else _Seal(written=written, digest=_digest(path))
            )
        return seals


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digests(seals: dict[str, _Seal]) -> dict[str, str]:
    return {name: seal.digest for name, seal in seals.items()}
