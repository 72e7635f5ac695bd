"""A Prefect server on loopback with its state in a folder. It ends with the process that started it."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, PREFECT_UI_URL, get_current_settings, temporary_settings

from ..core.errors import InputError

_HOST = "127.0.0.1"
_STARTING_SECONDS = 600
_STOPPING_SECONDS = 5


@contextmanager
def local_server(home: Path, port: int = 0) -> Iterator["subprocess.Popen[bytes]"]:
    """Inside the block, Prefect talks to it. Port 0 is any free one."""
    port = _free(port)
    address = f"http://{_HOST}:{port}"
    home.mkdir(mode=0o700, exist_ok=True)
    process = subprocess.Popen(
        [sys.executable, "-c", f"from {__name__} import serve; serve({port})"],
        cwd=home,
        env=os.environ | _settings(home, address),
        stdin=subprocess.PIPE,
        stdout=sys.__stderr__,
        # Ctrl-C must not reach it before the runs have said how they ended.
        start_new_session=True,
    )
    try:
        _wait_for(process, address)
        with temporary_settings({PREFECT_API_URL: f"{address}/api", PREFECT_UI_URL: address}):
            try:
                yield process
            finally:
                for sender in (APILogWorker, EventsWorker):
                    sender.drain_all(timeout=_STOPPING_SECONDS)
    finally:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_STOPPING_SECONDS)
        process.kill()
        process.wait()


@contextmanager
def any_server() -> Iterator[None]:
    """The one that Prefect's settings name, or a temporary one. Prefect's own would outlive a kill."""
    if get_current_settings().api.url:
        yield
        return
    with TemporaryDirectory(prefix="everglot-prefect-") as home, local_server(Path(home)):
        yield


def serve(port: int) -> None:
    """The server's own process. Its input closes when its parent ends, however that happens."""
    import uvicorn

    app = "prefect.server.api.server:create_app"
    config = uvicorn.Config(app, _HOST, port, factory=True, log_level="error", timeout_graceful_shutdown=3)
    server = uvicorn.Server(config)

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        server.should_exit = True
        time.sleep(_STOPPING_SECONDS)
        os._exit(1)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run()


def _settings(home: Path, address: str) -> dict[str, str]:
    return {
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": f"{address}/api",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        # The pages' own analytics follow this switch too.
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # By default, any site that the user visits could call the API.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": address,
        "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_LOGGING_LEVEL": "WARNING",
    }


def _free(port: int) -> int:
    try:
        with socket.create_server((_HOST, port)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}.") from None


def _wait_for(process: "subprocess.Popen[bytes]", address: str) -> None:
    deadline = time.monotonic() + _STARTING_SECONDS
    with httpx.Client(trust_env=False) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                client.get(f"{address}/api/health")
                return
            time.sleep(0.25)
    raise ChildProcessError("The Prefect server did not start.")
