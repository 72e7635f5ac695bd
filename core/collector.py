"""Sparing Python's cycle collector needless work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@contextmanager
def seldom_collected() -> Iterator[None]:
    """The libraries leave a million lasting objects, and searching those would take a sixth of a run."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], _OBJECTS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        # Of blocks that overlap in several threads, only the first saw the program's own value.
        if before[0] < _OBJECTS_BETWEEN_COLLECTIONS:
            gc.set_threshold(*before)
