"""Real processes that start at once, since they are forked from one that has the libraries loaded."""

import multiprocessing
import os
import signal
import sys
from pathlib import Path

import mock_embedder

from everglot.cli import main
from everglot.models import embedder

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        "everglot.cli",
        "everglot.sdk.translating",
        "everglot.models.remote.model",
        "everglot.agents.translator",
        "chromadb",
    ]
)


def start(function, *arguments):
    process = _context.Process(target=function, args=arguments, daemon=True)
    process.start()
    return process


def start_command(log, *arguments):
    """`everglot ARGUMENTS`, with the stand-in embedder, and all that it prints in the file `log`."""
    return start(_command, log, [str(argument) for argument in arguments])


def exit_status(process, seconds=600):
    """One that does not end in time is killed."""
    process.join(seconds)
    process.kill()
    process.join()
    return process.exitcode


def _command(log, arguments):
    with Path(log).open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    signal.signal(signal.SIGINT, signal.default_int_handler)
    embedder.embed = mock_embedder.embed
    sys.argv = ["everglot", *arguments]
    main()
