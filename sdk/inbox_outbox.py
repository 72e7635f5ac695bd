"""Putting translations into the outbox, beside whatever people have made of earlier ones."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

_STAGE = ".unfinished"


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def staged(wanted: Path) -> Iterator[Path]:
    """A place beside `wanted` to write it, so that a folder that is closed is found before any call."""
    stage = wanted.with_name(_STAGE)
    stage.mkdir(parents=True, exist_ok=True)
    try:
        yield stage / f"file{wanted.suffix}"
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def deliver(file: Path, wanted: Path, replaceable: Collection[str]) -> Path:
    """Move it to `wanted`, or `NAME (2)` and so on, never over a file whose digest is not `replaceable`."""
    paths = (wanted.with_stem(f"{wanted.stem} ({number})") if number > 1 else wanted for number in count(1))
    return file.replace(
        next(
            path
            for path in paths
            if not os.path.lexists(path) or (path.is_file() and digest_of(path) in replaceable)
        )
    )
