import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir

import httpx
import psutil
import pytest

from everglot import ModelError, Segment
from everglot.flows import scale_out_flow
from everglot.sdk.snapshot import Replica, pack, remove_replicas

ray = pytest.importorskip("ray")
KEY = "sk-only-the-workers-have-this"


@pytest.fixture(scope="module")
def cluster():
    """Two workers, which have a key that this process lacks."""
    from everglot.flows.cluster import connected

    before = set(psutil.Process().children())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOSTED_VLLM_API_KEY", KEY)
        patch.delenv("RAY_ADDRESS", raising=False)
        with connected(None, 2):
            patch.undo()
            started = set(psutil.Process().children()) - before
            yield lambda: [each for top in started for each in (top, *top.children(recursive=True))]
    assert not psutil.wait_procs(started, 30)[1]


@pytest.fixture
def corpus(server, write):
    """Four shards of different sentences."""
    pairs = [(f"Cheste e je la frase {number}.", f"This is sentence {number}.") for number in range(300)]
    server.references |= dict(pairs)
    return write("corpus.txt", [source for source, _ in pairs]), [target for _, target in pairs]


def test_the_local_cluster_is_private(cluster):
    addresses, commands = set(), []
    for process in cluster():
        with suppress(psutil.NoSuchProcess):
            commands.append(" ".join(process.cmdline()))
            addresses |= {link.laddr.ip.removeprefix("::ffff:") for link in process.net_connections()}
    assert addresses == {"127.0.0.1"}
    assert not any("dashboard.py" in command for command in commands)


def test_a_run_outlives_a_killed_worker_and_resumes_after_a_spent_key(
    cluster, prefect_server, cli, make_project, server, pool, corpus, tmp_path
):
    project, (file, targets) = make_project(pool[:40], bad_cases_to_improve=1000), corpus
    output, once, killed = tmp_path / "out.txt", threading.Lock(), []

    def answer(chat):
        if chat.source.endswith(" 20.") and once.acquire(blocking=False):
            killed.append(next(each for each in cluster() if is_linked(each, server.server_port)))
            killed[0].kill()
        return (
            (401, {"error": {"message": "no"}}, {})
            if chat.source.endswith(" 299.")
            else server.faithful(chat)
        )

    server.answer = answer
    with pytest.raises(ModelError, match="key"):
        scale_out_flow(project.folder, file, output, 2, method="icl")
    assert killed and not output.exists()

    server.answer, asked = server.faithful, len(server.chats)
    outcome = cli("loop", "-p", project.folder, file, "-o", output, "--method", "icl", "--workers", 2)
    assert (outcome.status, output.read_text().splitlines()) == (0, targets)
    assert len(server.chats) - asked == 300 - 32 - 2 * 128
    status = project.status()
    assert (status.usage.calls, status.pairs["self"] + status.bad_cases) == (300, 300)
    assert {chat.headers["Authorization"] for chat in server.chats} == {f"Bearer {KEY}"}
    # What was filed from the first shards did not reach the later ones of that run.
    assert {pair for chat in server.chats[:asked] for pair in chat.demonstrations} <= set(pool[:40])
    assert not list(Path(gettempdir()).glob("everglot-snapshot-*"))


def is_linked(process, port):
    with suppress(psutil.NoSuchProcess):
        return any(link.raddr and link.raddr.port == port for link in process.net_connections())


@pytest.fixture
def chroma_url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("chroma")
    command = [program, "run", "--path", tmp_path / "chroma", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tmp_path) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    httpx.get(f"http://127.0.0.1:{port}/api/v2/heartbeat", trust_env=False)
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def test_workers_search_the_projects_chroma_server(
    cluster, prefect_server, chroma_url, make_project, server, pool, unseen, write, tmp_path
):
    project = make_project(pool[:40], chroma_url=chroma_url, recipe={"retrieval": "similar"})
    sources = [source for source, _ in unseen[:2]]
    project.translate(sources)
    shown, collections = {chat.source: chat.demonstrations for chat in server.chats}, counts(chroma_url)
    server.chats.clear()
    port, linked = httpx.URL(chroma_url).port, []
    server.answer = lambda chat: (
        linked.extend(is_linked(each, port) for each in cluster()) or server.faithful(chat)
    )
    scale_out_flow(project.folder, write("in.txt", sources), tmp_path / "out.txt", 1)
    assert {chat.source: chat.demonstrations for chat in server.chats} == shown
    assert any(linked)
    assert counts(chroma_url) == collections and 40 in collections.values()


def counts(url):
    import chromadb

    client = chromadb.HttpClient(
        "127.0.0.1", httpx.URL(url).port, settings=chromadb.Settings(anonymized_telemetry=False)
    )
    return {each.name: each.count() for each in client.list_collections()}


def test_a_replica_needs_nothing_of_the_project_and_takes_a_share_of_its_caps(
    make_project, server, pool, unseen
):
    project = make_project(pool[:40], recipe={"retrieval": "similar"}, requests_per_minute=6000)
    recipe, segments = project.recipe(), [Segment(source) for source, _ in unseen[:3]]
    pieces = list(pack(project.workspace, recipe, False, workers=4))
    expected = project.translate(segments)
    project.close()
    project.folder.rename(project.folder.with_name("elsewhere"))
    try:
        replica = Replica.of("test", pieces)
        assert replica.translate(segments, recipe, False) == expected
        settings = replica.workspace.settings
        assert (settings.requests_per_minute, settings.concurrency) == (1500, 4)
    finally:
        remove_replicas("test")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--workers", 2], "pip install '.[ray]'"),
        (["--workers", 0], "1 or more"),
        (["--ray-address", "auto"], "needs --workers"),
    ],
)
def test_bad_options_and_a_missing_extra_are_refused(
    cli, make_project, write, monkeypatch, arguments, message
):
    monkeypatch.setitem(sys.modules, "prefect_ray", None)
    file = write("in.txt", ["Mandi."])
    outcome = cli("loop", "-p", make_project().folder, file, "-o", file.with_name("out"), *arguments)
    assert (outcome.status, message in outcome.err) == (2, True)
