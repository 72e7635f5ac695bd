"""Text files: bytes to lines, and back."""

import gzip
import io
import json
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, TextIO

import webencodings

from ..core.errors import InputError
from ..core.segments import MAX_SEGMENT_CHARACTERS, checked_segment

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
    return "".join(_decoded([data], path))


def _decoded(chunks: Iterable[bytes], path: FilePath) -> Iterator[str]:
    lines, is_empty, returns = 0, True, ""
    try:
        for piece in webencodings.iter_decode(chunks, "utf-8", errors="strict")[0]:
            check_is_text(piece, path)
            # The rest of a line end may be in the next chunk.
            text = (whole := returns + piece).rstrip("\r")
            text, returns = _LINE_END.sub("\n", text), whole[len(text) :]
            lines, is_empty = lines + text.count("\n"), is_empty and not text.strip()
            _check_line_count(lines + len(returns), path)
            yield text
    except UnicodeDecodeError as error:
        line = lines + error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text (line {line}); save it as UTF-8.") from None
    if is_empty:
        raise InputError(f"{path} is empty.")
    yield "\n" * len(returns)


def each_line(path: FilePath) -> Iterator[str]:
    """One segment a line. Blank lines keep their places. The whole file is checked before its first line."""
    with SpooledTemporaryFile(_CHUNK_BYTES, "w+", encoding="utf-8", newline="\n") as file:
        for text in _decoded(_chunks(path), path):
            file.write(text)
        file.seek(0)
        for number, line in enumerate(file, 1):
            if len(line) > MAX_SEGMENT_CHARACTERS:
                checked_segment(line.removesuffix("\n"), f"Line {number} of {path}")
        file.seek(0)
        yield from map(str.strip, file)


def read_lines(path: FilePath) -> list[str]:
    return list(each_line(path))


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
    data = io.BytesIO()
    data.writelines(_chunks(path))
    return data.getvalue()


def _chunks(path: FilePath) -> Iterator[bytes]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else Path(path).open("rb") as file:
            if path != STANDARD_INPUT:
                check_size(os.fstat(file.fileno()).st_size, path)
            first = file.read(_CHUNK_BYTES)
            chunks = _up_to_limit(first, file, path)
            if first.startswith(b"\x1f\x8b"):
                packed = gzip.GzipFile(fileobj=io.BytesIO(b"".join(chunks)))
                chunks = _up_to_limit(packed.read(_CHUNK_BYTES), packed, path)
            yield from chunks
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def check_size(size: int, path: FilePath) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB, unpacked; split it.")


def check_is_text(text: str, path: FilePath) -> None:
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text (it holds NUL characters); save it as UTF-8.")


def check_lines(data: bytes, path: FilePath) -> None:
    _check_line_count(max(data.count(b"\n"), data.count(b"\r")), path)


def _check_line_count(count: int, path: FilePath) -> None:
    if count > MAX_LINES:
        raise InputError(f"{path} is over the limit of {MAX_LINES:,} lines; split it.")


def suffix_of(path: FilePath) -> str:
    """The suffix that names a file's format: .tmx for MEMORY.TMX.gz."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def _up_to_limit(chunk: bytes, rest: BinaryIO | gzip.GzipFile, path: FilePath) -> Iterator[bytes]:
    size = 0
    while chunk:
        check_size(size := size + len(chunk), path)
        yield chunk
        chunk = rest.read(_CHUNK_BYTES)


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
