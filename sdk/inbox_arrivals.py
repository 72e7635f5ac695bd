"""Which files in a folder have arrived whole."""

import os
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

QUIET_SECONDS = 10.0
# The names that editors, browsers, sync tools and file managers give to what is not a document.
_TEMPORARY = re.compile(
    r"[.~].*|#.*#|.*~|.*\.(te?mp|bak|sw[a-p]|lock|part|partial|filepart|(cr|op)?download|crswap)"
    r"|thumbs\.db|desktop\.ini|__macosx",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Arrival:
    path: Path
    name: str
    """Its path inside the folder."""
    stamp: str
    """Differs after every write, also one that sets the file's date back."""
    saved: float = field(compare=False)
    touched: float = field(compare=False)

    @classmethod
    def at(cls, path: Path, name: str) -> "Arrival":
        found = path.lstat()
        stamp = f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
        return cls(path, name, stamp, found.st_mtime, max(found.st_mtime, found.st_ctime))

    def is_unchanged(self) -> bool:
        with suppress(FileNotFoundError):
            return self == self.at(self.path, self.name)
        return False


def arrivals(folder: Path) -> Iterator[Arrival]:
    """Everything in the folder and below it, but for temporary files. Links are listed, never followed."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _TEMPORARY.fullmatch(name))
        for path in (Path(parent, name) for name in sorted(files) if not _TEMPORARY.fullmatch(name)):
            with suppress(FileNotFoundError):
                yield Arrival.at(path, path.relative_to(folder).as_posix())


def whole(files: Collection[Arrival]) -> set[Arrival]:
    """Those that nobody is writing. It waits for the newest, so that a file need not miss a run."""
    if not files:
        return set()
    age = max(time.time() - max(each.touched for each in files), 0)
    time.sleep(max(QUIET_SECONDS - age, 0))
    # A stalled copy is quiet too, but still open. Only Linux tells readers from writers.
    open_to_write = {
        Path(opened.path)
        for process in psutil.process_iter(["open_files"])
        for opened in process.info["open_files"] or ()
        if getattr(opened, "mode", "w") != "r"
    }
    return {each for each in files if each.is_unchanged() and _real(each.path) not in open_to_write}


def _real(path: Path) -> Path:
    return path.parent.resolve() / path.name
