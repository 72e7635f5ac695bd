"""Sentence embeddings. They are made in a process of their own, and so beside all other work."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..core.errors import ModelUnavailableError

Vectors = NDArray[np.float32]

_BATCHES_FORESEEN = 2


class Embedder:
    def __init__(self, name: str) -> None:
        self._name = name
        self._foreseen: deque[tuple[dict[str, int], Future[Vectors]]] = deque(maxlen=_BATCHES_FORESEEN)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors, one row a text."""
        for rows, vectors in list(self._foreseen):
            if all(text in rows for text in texts):
                return vectors.result()[[rows[text] for text in texts]]
        return embed(self._name, texts)

    def foresee(self, texts: Sequence[str]) -> None:
        """Start on texts that will soon be asked for."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        earlier, vectors = list(self._foreseen), Future[Vectors]()
        if not rows or any(rows.keys() <= known.keys() for known, _ in earlier):
            return

        def work() -> None:
            wait([each for _, each in earlier])
            try:
                vectors.set_result(embed(self._name, list(rows)))
            except Exception as error:
                # So that the next call tries afresh.
                self._foreseen.clear()
                vectors.set_exception(error)

        self._foreseen.append((rows, vectors))
        # Not an executor, whose thread would hold up the program's exit.
        threading.Thread(target=work, name="everglot-embedder", daemon=True).start()


def embed(name: str, texts: Sequence[str]) -> Vectors:
    return _workers.setdefault(os.getpid(), _Worker()).ask(name, list(texts))


class _Worker:
    """Runs `embedding_worker`. Not `multiprocessing`, which would run the user's own script again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, name: str, texts: list[str]) -> Vectors:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = _started()
            process = self._process
            assert process.stdin and process.stdout
            try:
                pickle.dump((name, texts), process.stdin)
                process.stdin.flush()
                answer: Vectors | Exception = pickle.load(process.stdout)
            except BaseException as error:
                # An answer that is left half read would be taken for the next one.
                with suppress(BrokenPipeError), process:
                    process.kill()
                if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                    message = f"The embedder {name!r} stopped; the next run goes on from here."
                    raise ModelUnavailableError(message) from None
                raise
        if isinstance(answer, Exception):
            raise answer
        return answer


_workers: dict[int, _Worker] = {}
"""By process, since a fork must not share its parent's pipes."""


def _started() -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.embedding_worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        # Ctrl-C is for this process to handle.
        process_group=0,
    )
    atexit.register(process.kill)
    return process
