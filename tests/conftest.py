import io
import json
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from zlib import crc32

import pytest

from everglot import Project
from everglot.cli import main
from everglot.cli.demo import SAMPLE


@pytest.fixture(scope="session")
def sample():
    """The model-written sample, as (Friulian, English)."""
    rows = SAMPLE.read_text(encoding="utf-8").splitlines()[1:]
    return [tuple(reversed(row.split("\t"))) for row in rows]


@pytest.fixture(scope="session")
def pool(sample):
    return sample[60:]


@pytest.fixture(scope="session")
def unseen(sample):
    return sample[:60]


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
    """A mock of vLLM on loopback. By default it answers with the sample's own translations.

    `answer(chat)` may return a text, a (text, finish reason), or a (status, body, headers).
    """

    request_queue_size = 256
    daemon_threads = True

    def __init__(self, sample):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.references = dict(sample) | {english: friulian for friulian, english in sample}
        self.answer = self.faithful
        self.can_score = True
        self.chats = []
        self._rewrites = count(1)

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


@pytest.fixture
def server(sample):
    with MockServer(sample) as running:
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def make_project(tmp_path, server):
    """Makes Friulian-to-English projects that use the mock server."""
    made = []

    def make(pairs=(), origin="human", **settings):
        settings = {"model": "hosted_vllm/mock", "api_base": server.url, "retries": 0} | settings
        made.append(Project.create(tmp_path / f"project{len(made)}", "fur_Latn", "eng_Latn", **settings))
        if pairs:
            made[-1].add_pairs(pairs, origin=origin)
        return made[-1]

    yield make
    for project in made:
        project.close()


@pytest.fixture
def project(make_project, pool):
    return make_project(pool)


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        text = content if isinstance(content, str | bytes) else "".join(f"{line}\n" for line in content)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write_file


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(monkeypatch):
    """Runs the command's real entry point in this process, which spares each call the imports."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["everglot", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with (
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
            pytest.raises(SystemExit) as stop,
        ):
            main()
        return Outcome(stop.value.code or 0, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def prefect_server():
    """A real Prefect server on loopback, with a database of its own."""
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=120):
        yield
