"""A sequence that moves to disk as it grows, so that a long file takes no more memory than a short one."""

import pickle
import threading
import weakref
from array import array
from collections.abc import Iterable, Sequence
from tempfile import SpooledTemporaryFile
from typing import TypeVar, overload

T = TypeVar("T")

_BYTES_IN_MEMORY = 2**20


class Spool(Sequence[T]):
    """Its file has no name, and goes when it does."""

    def __init__(self, items: Iterable[T]) -> None:
        self._file = file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, file.close)
        self._lock = threading.Lock()
        self._starts = array("q")
        for item in items:
            self._starts.append(file.tell())
            pickle.dump(item, file)

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, place: int) -> T: ...

    @overload
    def __getitem__(self, place: slice) -> list[T]: ...

    def __getitem__(self, place: int | slice) -> T | list[T]:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        with self._lock:
            self._file.seek(self._starts[place])
            item: T = pickle.load(self._file)
        return item
