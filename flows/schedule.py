"""Serving the inbox's flow on a schedule."""

import asyncio
import logging
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx
from filelock import FileLock, Timeout
from prefect import get_client
from prefect._vendor.croniter.croniter import croniter
from prefect.runner import Runner
from prefect.schedules import Cron, Schedule
from prefect.settings import get_current_settings
from tzlocal import get_localzone_name

from ..core.errors import InputError
from ..core.progress import tell
from .inbox import inbox_flow, name_of
from .local_server import local_server

_RECONNECTING_SECONDS = 30


def checked_schedule(cron: str) -> Schedule:
    """In this machine's time zone, as cron itself would read it."""
    zone = get_localzone_name() or "UTC"
    try:
        # Prefect itself accepts a day that never comes.
        croniter(cron).get_next()  # type: ignore[no-untyped-call]
        return Cron(cron, timezone=zone)
    except ValueError:
        raise InputError(f"The cron line {cron!r} names no time; '0 * * * *' is every hour.") from None


@contextmanager
def prefect_server(home: Path, port: int) -> Iterator[Callable[[], bool]]:
    """The server that Prefect's settings name, or a local one. Gives a test of whether it may answer."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home.with_suffix(".lock"), timeout=0))
        except Timeout:
            raise InputError(
                "Another `everglot schedule` is running for this project; stop it first."
            ) from None
        if not get_current_settings().api.url:
            tell("Starting a Prefect server.")
            process = stack.enter_context(local_server(home, port))
            yield lambda: process.poll() is None
        elif port:
            raise InputError("PREFECT_API_URL names a server, so none is started; leave out --port.")
        elif get_client(sync_client=True).api_healthcheck():
            raise InputError("No Prefect server answers at PREFECT_API_URL.")
        else:
            yield lambda: True


def serve(
    folder: Path, schedule: Schedule, parameters: dict[str, Any], may_answer: Callable[[], bool]
) -> None:
    """Until Ctrl-C or SIGTERM. Each run is a process of its own, so it starts from the present settings."""
    while not _served(folder, schedule, parameters):
        if not may_answer():
            raise ChildProcessError("The Prefect server has ended.")
        time.sleep(_RECONNECTING_SECONDS)


def _served(folder: Path, schedule: Schedule, parameters: dict[str, Any]) -> bool:
    # Not a limit on the server: a killed run would keep its slot there.
    runner = Runner(name_of(folder), limit=1)
    try:
        deployment = runner.add_flow(inbox_flow, schedule=schedule, parameters=parameters)
        tell(f"Watching {folder / 'inbox'} at '{schedule.cron}' ({schedule.timezone}); Ctrl-C stops it.")
        tell(f"Runs: {get_current_settings().ui_url}/deployments/deployment/{deployment}")
        # It would report the waiting runs at every poll, all through a long one.
        logging.getLogger("prefect.runner").setLevel(logging.WARNING)
        signal.signal(signal.SIGINT, runner.handle_sigterm)
        asyncio.run(runner.start())
    except Exception as error:
        if isinstance(error, httpx.HTTPStatusError) and error.response.is_client_error:
            raise InputError(f"The Prefect server refused with HTTP {error.response.status_code}.") from None
        tell(f"Lost the Prefect server ({type(error).__name__}).")
        return runner.stopping
    finally:
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, signal.default_int_handler)
    return True
