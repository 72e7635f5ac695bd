"""A Ray cluster: the user's, or one on this machine that nothing else can reach."""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from unittest.mock import patch

import ray
from prefect import get_client
from ray._private import ray_constants
from ray._private.node import Node

from ..core.errors import InputError

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_QUIET = {"logging_level": "ERROR", "log_to_driver": False}


@contextmanager
def connected(address: str | None, workers: int) -> Iterator[None]:
    """A connection that the caller has made is used, and left open."""
    with ExitStack() as stack:
        stack.callback(_on_sigterm, signal.getsignal(signal.SIGTERM))
        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            _connect(address or os.environ.get("RAY_ADDRESS"), workers)
        # Ray's own handler aborts with nothing cleaned up, and its waits pass on only an interrupt.
        _on_sigterm(signal.default_int_handler)
        hosts = {node["NodeManagerHostname"] for node in ray.nodes() if node["Alive"]}
        if hosts != {socket.gethostname()} and get_client(sync_client=True).api_url.host in _LOOPBACK:
            raise InputError("Workers on other machines need a Prefect server; name one in PREFECT_API_URL.")
        yield


def _on_sigterm(handler: Any) -> None:
    with suppress(ValueError):  # Only the main thread can set one.
        signal.signal(signal.SIGTERM, handler)


def _connect(address: str | None, workers: int) -> None:
    # Under `uv run`, Ray would upload the working folder, with any keys that lie in it.
    with patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False):
        if address:
            ray.init(address, **_QUIET)
        else:
            _start_on_loopback(workers)


def _start_on_loopback(workers: int) -> None:
    """Ray has no public switch for either of these. If it renames them, the start fails."""
    with (
        # Its single-machine mode is the only one in which every process binds to loopback.
        patch.dict(os.environ, {ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # This process asks clouds' metadata servers where it runs, even with statistics and dashboard off.
        patch.object(Node, "start_api_server", lambda *_, **__: None),
    ):
        ray.init("local", num_cpus=workers, include_dashboard=False, **_QUIET)
