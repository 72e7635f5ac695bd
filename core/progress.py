"""Long work in batches, with progress on standard error."""

import sys
from collections.abc import Iterator

from tqdm import tqdm

BATCH = 128
_FIRST_BATCH = 32


def batches(description: str, count: int, size: int = BATCH) -> Iterator[slice]:
    """Slices that cover `count` items, under a bar with an estimate. Quick work shows none."""
    interval = 0.5 if sys.stderr.isatty() else 10
    with tqdm(desc=description, total=count, delay=2, mininterval=interval, leave=False) as bar:
        start = 0
        while start < count:
            # A small first batch gives the first results, and an estimate, early.
            stop = min(start + (size if start else min(size, _FIRST_BATCH)), count)
            yield slice(start, stop)
            bar.update(stop - start)
            start = stop
