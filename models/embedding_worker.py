"""The embedder's process. It answers on its standard streams, and ends when they close."""

import os
import pickle
import sys
from contextlib import suppress

from ..core.collector import seldom_collected
from ..core.errors import EverglotError, ModelError

_NICENESS = 5


@seldom_collected()
def _serve() -> None:
    # Whatever a library prints must not land among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    if sys.platform != "win32":
        # It works ahead, on whatever the process that it serves leaves idle.
        os.nice(_NICENESS)
    from .local.encoder import encoder

    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            name, texts = pickle.load(sys.stdin.buffer)
            answer: object
            try:
                answer = encoder(name)(texts)
            except EverglotError as error:
                answer = error
            except Exception as error:
                answer = ModelError(f"The embedder {name!r} failed ({error!r}).")
            pickle.dump(answer, answers)
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
