"""Text files: bytes to lines, and back."""

import gzip
import io
import json
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

import webencodings

from ..core.errors import InputError
from ..core.segments import checked_segment

FilePath = str | os.PathLike[str]
MAX_FILE_BYTES = 256 * 2**20
MAX_LINES = 5_000_000
STANDARD_INPUT = "-"
_CHUNK_BYTES = 2**20
# Not `str.splitlines`, which also splits at U+2028 and U+0085 and so shifts aligned files.
_LINE_END = re.compile(r"\r\r?\n|\r")
# Many readers split lines at these three characters too, and JSON leaves them bare.
_BARE_BREAKS = {ord(mark): f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"}


def read_text(path: FilePath) -> str:
    """A UTF-8 file, or UTF-16 with a byte order mark, gzipped or not, with \\n for every line end."""
    return decoded(read_bytes(path), path)


def decoded(data: bytes, path: FilePath) -> str:
    check_lines(data, path)
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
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


def read_bytes(path: FilePath) -> bytes:
    """A file or standard input, unpacked if it is gzipped."""
    try:
        if path == STANDARD_INPUT:
            data = _read_to_limit(sys.stdin.buffer, path)
        else:
            with Path(path).open("rb") as file:
                check_size(os.fstat(file.fileno()).st_size, path)
                data = _read_to_limit(file, path)
        if data.startswith(b"\x1f\x8b"):
            return _read_to_limit(gzip.GzipFile(fileobj=io.BytesIO(data)), path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    return data


def check_size(size: int, path: FilePath) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB, unpacked; split it.")


def check_lines(data: bytes, path: FilePath) -> None:
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise InputError(f"{path} is over the limit of {MAX_LINES:,} lines; split it.")


def suffix_of(path: FilePath) -> str:
    """The suffix that names a file's format: .tmx for MEMORY.TMX.gz."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def _read_to_limit(file: BinaryIO | gzip.GzipFile, path: FilePath) -> bytes:
    data = io.BytesIO()
    while chunk := file.read(_CHUNK_BYTES):
        check_size(data.tell() + len(chunk), path)
        data.write(chunk)
    return data.getvalue()


@contextmanager
def written_whole(path: FilePath) -> Iterator[TextIO]:
    """A text file that appears complete, or not at all."""
    with written_whole_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="\n", write_through=True)
        yield text
        text.detach()


@contextmanager
def written_whole_bytes(path: FilePath) -> Iterator[BinaryIO]:
    final = Path(path)
    if final.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    # A device or a pipe, such as /dev/stdout, must not be replaced.
    in_place = final.exists() and not final.is_file()
    partial = final if in_place else final.resolve().with_name(f".{final.name}.{os.getpid()}.partial")
    try:
        file = partial.open("wb")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        with file:
            yield file
            if not in_place:
                file.flush()
                os.fsync(file.fileno())
        if not in_place:
            if final.exists():
                shutil.copymode(final, partial)
            partial.replace(final.resolve())
    finally:
        if not in_place:
            partial.unlink(missing_ok=True)


def json_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_BARE_BREAKS)
