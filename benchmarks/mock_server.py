"""A mock model server, for tests and for benchmarks that say they use one."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from zlib import crc32


@dataclass
class Chat:
    """One chat request, as the mock saw it."""

    body: dict
    headers: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def last(self):
        return self.body["messages"][-1]["content"]

    @property
    def source(self):
        return self.last.split("\n")[0].partition(": ")[2]

    @property
    def demonstrations(self):
        turns = [message["content"] for message in self.body["messages"][1:-1]]
        return [
            (shown.split("\n")[0].partition(": ")[2], target)
            for shown, target in zip(turns[::2], turns[1::2], strict=True)
        ]

    @property
    def is_rewrite(self):
        return self.system.startswith("You write instructions")

    @property
    def is_repair(self):
        return "An earlier try was rejected" in self.last


class MockServer(ThreadingHTTPServer):
    """A mock of vLLM on loopback. By default it answers with the translations in `pairs`, either way.

    `answer(chat)` may return a text, a (text, finish reason), or a (status, body, headers).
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
        self._rewrites = count(1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def faithful(self, chat):
        if chat.is_rewrite:
            return f"Translate with care, version {next(self._rewrites)}."
        return self.references.get(chat.source, chat.source)

    def reply(self, path, body, headers):
        if path.endswith("/chat/completions"):
            return self._chat(Chat(body, headers))
        if not self.can_score:
            return 404, {"error": {"message": "no such route"}}, {}
        prompts = [body["prompt"]] if isinstance(body["prompt"], str) else body["prompt"]
        rows = [[None, -3 - crc32(text.encode()) % 100 / 200] for text in prompts]
        choices = [
            {"index": i, "text": "", "finish_reason": "length", "logprobs": {"token_logprobs": row}}
            for i, row in enumerate(rows)
        ]
        return 200, self._envelope("text_completion", choices, 1, 0), {}

    def _chat(self, chat):
        self.chats.append(chat)
        answer = self.answer(chat)
        if isinstance(answer, tuple) and len(answer) == 3:
            return answer
        text, finish = answer if isinstance(answer, tuple) else (answer, "stop")
        choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}
        read = sum(len(message["content"].split()) for message in chat.body["messages"])
        return 200, self._envelope("chat.completion", [choice], read, len(text.split())), {}

    @staticmethod
    def _envelope(kind, choices, read, written):
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return {"id": "1", "object": kind, "created": 1, "model": "mock", "choices": choices, "usage": usage}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body, headers = self.server.reply(self.path, request, self.headers)
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
