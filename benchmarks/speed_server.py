"""A mock server that takes 50 ms over each request and has 64 slots, in a process of its own."""

import json
import multiprocessing
import re
import threading
import time
from contextlib import contextmanager

from mock_server import MockServer

LATENCY = 0.05
SLOTS = 64
MODEL = "hosted_vllm/mock"
_DSPY_SOURCE = re.compile(r"\[\[ ## source ## \]\]\n(.*)")


class SlowServer(MockServer):
    def __init__(self, pairs):
        super().__init__(pairs)
        self._slots = threading.Semaphore(SLOTS)

    def faithful(self, chat):
        self.chats.clear()
        if asked := _DSPY_SOURCE.search(chat.last):
            return json.dumps({"translation": self.references[asked[1]]})
        return super().faithful(chat)

    def reply(self, path, body, headers):
        with self._slots:
            time.sleep(LATENCY)
            return super().reply(path, body, headers)


def _serve(pairs, addresses):
    server = SlowServer(pairs)
    addresses.put(server.url)
    server.serve_forever()


@contextmanager
def slow_server(pairs):
    """Its address. It answers with the translations in `pairs`."""
    context = multiprocessing.get_context("spawn")
    addresses = context.SimpleQueue()
    process = context.Process(target=_serve, args=(pairs, addresses), daemon=True)
    process.start()
    try:
        yield addresses.get()
    finally:
        process.kill()
