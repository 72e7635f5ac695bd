"""Text files: bytes to lines, and back."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import webencodings

from ..core.errors import InputError
from ..core.segments import checked_segment

FilePath = str | os.PathLike[str]
MAX_FILE_BYTES = 256 * 2**20
STANDARD_INPUT = "-"
# Not `str.splitlines`, which also splits at U+2028 and U+0085 and so shifts aligned files.
_LINE_END = re.compile(r"\r*\n|\r")


def read_text(path: FilePath) -> str:
    """A UTF-8 file, or UTF-16 with a byte order mark, gzipped or not, with \\n for every line end."""
    try:
        text: str = webencodings.decode(_read_bytes(path), "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text (line {line}); save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text (it holds NUL characters); save it as UTF-8.")
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return _LINE_END.sub("\n", text)


def read_lines(path: FilePath) -> list[str]:
    """One segment a line. Blank lines keep their places."""
    lines = read_text(path).removesuffix("\n").split("\n")
    return [checked_segment(line, f"Line {number} of {path}") for number, line in enumerate(lines, 1)]


def read_aligned(first: FilePath, second: FilePath) -> tuple[list[str], list[str]]:
    """Two files whose lines correspond. Blank lines at the end of one are no mismatch."""
    left, right = read_lines(first), read_lines(second)
    common = min(len(left), len(right))
    if any(left[common:]) or any(right[common:]):
        raise InputError(
            f"{first} has {len(left):,} lines but {second} has {len(right):,}; they must be aligned."
        )
    return left[:common], right[:common]


def _read_bytes(path: FilePath) -> bytes:
    try:
        if path == STANDARD_INPUT:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        if data.startswith(b"\x1f\x8b") and len(data) <= MAX_FILE_BYTES:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB; split it.")
    return data


@contextmanager
def written_whole(path: FilePath) -> Iterator[TextIO]:
    """A text file that appears complete, or not at all."""
    final = Path(path)
    if final.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    # A device or a pipe, such as /dev/stdout, must not be replaced.
    in_place = final.exists() and not final.is_file()
    partial = final if in_place else final.resolve().with_name(f".{final.name}.{os.getpid()}.partial")
    try:
        file = partial.open("w", encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        with file:
            yield file
        if not in_place:
            partial.replace(final.resolve())
    finally:
        if not in_place:
            partial.unlink(missing_ok=True)
