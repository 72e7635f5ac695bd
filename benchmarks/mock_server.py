"""A mock model server, for tests and for benchmarks that say they use one."""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from zlib import crc32

# A demonstration in running text: its source's line, any aids, then a cue with the answer after it.
_INLINE_DEMONSTRATION = re.compile(r"(.+)\n(?:.+\n)*?(?:Translate [^:\n]+|\w+): (.+)\n\n")


def _source_in(turn):
    """Some templates put no label before the source."""
    return re.sub(r"^[\w ]{1,30}: ", "", turn.split("\n")[0])


@dataclass
class Chat:
    """One chat request, as the mock saw it. A plain completion counts as a chat of one message."""

    body: dict
    headers: dict

    @property
    def messages(self):
        return self.body.get("messages") or [{"role": "user", "content": self.body["prompt"]}]

    @property
    def system(self):
        return self.messages[0]["content"] if "messages" in self.body else ""

    @property
    def last(self):
        return self.messages[-1]["content"]

    @property
    def source(self):
        return _source_in(self.last[max((found.end() for found in self._inline), default=0) :])

    @property
    def demonstrations(self):
        turns = [message["content"] for message in self.messages if message["role"] != "system"][:-1]
        shown = [*zip(turns[::2], turns[1::2], strict=True), *(found.groups() for found in self._inline)]
        return [(_source_in(turn), target) for turn, target in shown]

    @property
    def _inline(self):
        return list(_INLINE_DEMONSTRATION.finditer(self.last)) if len(self.messages) <= 2 else []

    @property
    def tokens(self):
        return sum(len(message["content"].split()) for message in self.messages)

    @property
    def is_rewrite(self):
        return self.system.startswith("You write instructions")

    @property
    def is_repair(self):
        return "An earlier try was rejected" in self.last


class Mishap(Enum):
    HANG = auto()
    DROP = auto()
    DROP_HALF_WAY = auto()
    TRICKLE = auto()
    BROKEN_JSON = auto()


def failure(status, message="no", **headers):
    return status, {"error": {"message": message, "code": status}}, headers


class MockServer(ThreadingHTTPServer):
    """A mock of vLLM 0.32 on loopback. By default it answers with the translations in `pairs`, either way.

    `answer(chat)` may return a text, a (text, finish reason), a (status, body, headers), or a Mishap.
    """

    request_queue_size = 256
    daemon_threads = True

    def __init__(self, pairs):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.references = {target: source for source, target in pairs} | dict(pairs)
        self.answer = self.faithful
        self.can_score = True
        self.chats = []
        self.closed = threading.Event()
        self._rewrites = count(1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def server_close(self):
        self.closed.set()
        super().server_close()

    def faithful(self, chat):
        if chat.is_rewrite:
            return f"Translate with care, version {next(self._rewrites)}."
        return self.references.get(chat.source, chat.source)

    def reply(self, path, body, headers):
        if not body.get("echo"):
            return self.chat(Chat(body, headers), self._completion)
        if not self.can_score:
            return failure(404, "no such route")
        prompts = [body["prompt"]] if isinstance(body["prompt"], str) else body["prompt"]
        choices = [{"index": i, "text": text, "logprobs": _scored(text)} for i, text in enumerate(prompts)]
        return 200, _envelope("text_completion", choices, "length", 2 * len(prompts), 0), {}

    def chat(self, chat, shape):
        """`shape(chat, text, finish)` makes the body of a reply."""
        self.chats.append(chat)
        answer = self.answer(chat)
        if isinstance(answer, Mishap) or (isinstance(answer, tuple) and len(answer) == 3):
            return answer
        return 200, shape(chat, *(answer if isinstance(answer, tuple) else (answer, "stop"))), {}

    @staticmethod
    def _completion(chat, text, finish):
        message = {"role": "assistant", "content": text, "refusal": None, "reasoning": None}
        kind, content = (
            ("chat.completion", {"message": message})
            if "messages" in chat.body
            else ("text_completion", {"text": text})
        )
        choice = {"index": 0, "logprobs": None, **content}
        return _envelope(kind, [choice], finish, chat.tokens, len(text.split()))


def _scored(text):
    value = -3 - crc32(text.encode()) % 100 / 200
    return {
        "text_offset": [0, 1],
        "token_logprobs": [None, value],
        "tokens": [text[:1], text[1:]],
        "top_logprobs": [None, {text[1:]: value}],
    }


def _envelope(kind, choices, finish, read, written):
    choices = [choice | {"finish_reason": finish, "stop_reason": None} for choice in choices]
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {"id": "1", "object": kind, "created": 1, "model": "mock", "choices": choices, "usage": usage}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Clients that time out, or are killed, hang up at any point.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        request = self.rfile.read(length)
        is_gone = self.server.closed.is_set() or len(request) < length
        reply = Mishap.DROP if is_gone else self.server.reply(self.path, json.loads(request), self.headers)
        if isinstance(reply, Mishap):
            self._suffer(reply)
        else:
            status, body, headers = reply
            self._send(status, json.dumps(body).encode(), headers)

    def _send(self, status, data, headers):
        self.send_response(status)
        for name, value in (
            {"Content-Type": "application/json", "Content-Length": len(data)} | headers
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def _suffer(self, mishap):
        self.close_connection = mishap is not Mishap.BROKEN_JSON
        start = b'{"id": "1", "choices": [{"message": {"content": "Half a'
        if mishap is Mishap.HANG:
            self.rfile.read(1)
        elif mishap is Mishap.BROKEN_JSON:
            self._send(200, start, {})
        elif mishap is not Mishap.DROP:
            self._send(200, start, {"Content-Length": 10**6})
            while mishap is Mishap.TRICKLE and not self.server.closed.wait(0.05):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass
