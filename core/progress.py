"""Long work in batches, with progress on standard error."""

import sys
import time
from collections.abc import Iterator

from tqdm import tqdm

BATCH = 128
_FIRST_BATCH = 32
_GROWTH = 4
_QUIET_SECONDS = 2
_SECONDS_BETWEEN_LINES = 10


def batches(description: str, count: int, size: int = BATCH) -> Iterator[slice]:
    """Slices that cover `count` items, with an estimate of the time left: a bar, or lines for a log."""
    is_terminal = sys.stderr.isatty()
    started = reported = time.monotonic()
    with tqdm(
        desc=description, total=count, delay=_QUIET_SECONDS, leave=False, disable=not is_terminal
    ) as bar:
        batch = slice(0, 0)
        while batch.stop < count:
            yield (batch := following(batch, count, size))
            bar.update(batch.stop - batch.start)
            stop, now = batch.stop, time.monotonic()
            if not is_terminal and stop < count and now - reported > _SECONDS_BETWEEN_LINES:
                left = tqdm.format_interval((now - started) * (count - stop) / stop)
                tell(f"{description}: {stop:,} of {count:,}, about {left} left")
                reported = now


def following(batch: slice, count: int, size: int) -> slice:
    """The next batch. They start small, which gives the first results, and an estimate, early."""
    grown = max(_GROWTH * (batch.stop - batch.start), _FIRST_BATCH)
    return slice(batch.stop, min(batch.stop + min(grown, size), count))


def tell(message: object) -> None:
    """Say something that is not a result, without breaking a bar."""
    tqdm.write(str(message), file=sys.stderr)
