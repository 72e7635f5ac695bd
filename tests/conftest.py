import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from mock_server import MockServer

from everglot import Project, friulian_sample
from everglot.agents.judge import Calibration
from everglot.cli import main
from everglot.models import embedder


@pytest.fixture(scope="session", autouse=True)
def embed_each_text_once():
    """The real embedder, spared the same pool in every test."""
    real, known = embedder.embed, {}

    def embed(name, texts):
        if new := [text for text in dict.fromkeys(texts) if (name, text) not in known]:
            known.update(zip([(name, text) for text in new], real(name, new), strict=True))
        return np.array([known[name, text] for text in texts])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(embedder, "embed", embed)
        yield


@pytest.fixture(scope="session", autouse=True)
def calibrate_each_pool_once():
    """The real fit, which takes seconds, shared by the tests that have the same pool."""
    fit = cache(Calibration.fit)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Calibration, "fit", lambda pairs, reverse=False: fit(tuple(pairs), reverse))
        yield


@pytest.fixture(scope="session")
def sample():
    """The model-written sample, as (Friulian, English)."""
    return friulian_sample()


@pytest.fixture(scope="session")
def pool(sample):
    return sample[60:]


@pytest.fixture(scope="session")
def unseen(sample):
    return sample[:60]


@pytest.fixture
def server(sample):
    with MockServer(sample) as running:
        yield running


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
            redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)) as out,
            redirect_stderr(io.StringIO()) as err,
            pytest.raises(SystemExit) as stop,
        ):
            main()
        return Outcome(stop.value.code or 0, out.buffer.getvalue().decode(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def prefect_server():
    """A real Prefect server on loopback, with a database of its own."""
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=120):
        yield
