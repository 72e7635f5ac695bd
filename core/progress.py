"""Progress bars for long work, on standard error."""

import sys
from typing import NoReturn

from tqdm import tqdm


def progress_bar(description: str, total: int | None, unit: str = "segment") -> "tqdm[NoReturn]":
    """A bar with an estimate of the time left. Quick work shows none, and a log gets few lines."""
    interval = 0.5 if sys.stderr.isatty() else 10
    return tqdm(desc=description, total=total, unit=unit, delay=2, mininterval=interval, leave=False)
