"""Running calls side by side, on an event loop of their own, where one can be cut off at any moment."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from .pacing import Width

T = TypeVar("T")
_SECONDS_TO_FINISH = 2
_lock = threading.Lock()


def run_each(
    work: Callable[[int], Coroutine[Any, Any, T]],
    count: int,
    width: Width,
    deliver: Callable[[dict[int, T]], None],
) -> None:
    """Deliver results by position, in this thread. At most `width` are ever started but not delivered."""
    with _lock:
        loop = _loop(os.getpid())
    waiting = iter(range(count))
    running: dict[Future[T], int] = {}
    try:
        while True:
            for position in islice(waiting, max(width.now - len(running), 0)):
                running[asyncio.run_coroutine_threadsafe(work(position), loop)] = position
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done
            if any(future.exception() for future in done):
                # What is under way is paid for, so it gets a moment to arrive.
                done = wait(running, _SECONDS_TO_FINISH).done
            deliver({running.pop(future): future.result() for future in done if not future.exception()})
            for future in done:
                future.result()
    finally:
        for future in running:
            future.cancel()


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since its thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="everglot-calls", daemon=True).start()
    return loop
