"""Nested dataclasses of arrays and strings, kept in one NumPy archive without pickle."""

import json
import zipfile
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


def save(value: object, path: Path) -> None:
    """The file appears whole or not at all, as another process may be about to load it."""
    arrays: dict[str, Any] = dict(_flatten(value, ""))
    with TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, "partial.npz")
        np.savez(partial, **arrays)
        partial.replace(path)


def load(kind: type[T], path: Path) -> T:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            value: T = _rebuild(kind, "", arrays)
    except (zipfile.BadZipFile, KeyError, EOFError, ValueError) as error:
        raise ValueError(f"{path} is damaged or has another format") from error
    return value


def _flatten(value: object, name: str) -> Iterator[tuple[str, NDArray[Any]]]:
    if is_dataclass(value):
        for part in fields(value):
            if part.init:
                yield from _flatten(getattr(value, part.name), f"{name}.{part.name}")
    elif isinstance(value, np.ndarray):
        yield f"{name}-numpy", value
    elif isinstance(value, array):
        yield f"{name}-array", np.asarray(value)
    else:
        yield f"{name}-json", np.frombuffer(json.dumps(value).encode(), np.uint8)


def _rebuild(kind: Any, name: str, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(
            *(_rebuild(part.type, f"{name}.{part.name}", arrays) for part in fields(kind) if part.init)
        )
    if f"{name}-numpy" in arrays:
        return arrays[f"{name}-numpy"]
    if f"{name}-array" in arrays:
        values = arrays[f"{name}-array"]
        return array(values.dtype.char, values.tobytes())
    return json.loads(arrays[f"{name}-json"].tobytes())
