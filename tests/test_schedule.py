import os
import re
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

import httpx
import psutil
import pytest
from prefect import get_client

from everglot import ModelError
from everglot.flows import inbox_flow, lifelong_flow
from everglot.sdk import inbox_arrivals

KEY = "sk-not-a-real-key-0123456789"
LEXICAL = {"recipe": {"retrieval": "lexical"}}


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    monkeypatch.setattr(inbox_arrivals, "QUIET_SECONDS", 0)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path))
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)


def eventually(found, seconds=300):
    deadline = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < deadline
        time.sleep(1)
    return value


def drop(project, name, lines):
    (project.folder / "inbox").mkdir(exist_ok=True)
    (project.folder / "inbox" / name).write_text("".join(f"{line}\n" for line in lines))


def test_one_command_serves_the_inbox_and_a_signal_ends_all_of_it(
    make_project, server, pool, unseen, tmp_path, cli
):
    project, home, log = make_project(pool[:40], **LEXICAL), tmp_path / "home", tmp_path / "log"
    home.mkdir()
    drop(project, "news.txt", [unseen[0][0]])
    drop(project, "empty.txt", [])
    may_answer = threading.Event()
    server.answer = lambda chat: may_answer.wait() and server.faithful(chat)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    environment |= {"HOME": str(home), "HOSTED_VLLM_API_KEY": KEY, "PREFECT_RUNNER_POLL_FREQUENCY": "1"}
    command = [
        sys.executable,
        "-c",
        "from everglot.cli import main; main()",
        "schedule",
        "-p",
        project.folder,
    ]
    with log.open("w") as output:
        process = psutil.Popen([*command, "--cron", "* * * * * */3"], env=environment, stderr=output)
    started = [process]
    try:
        address = eventually(lambda: re.search(r"Runs: (http://127\.0\.0\.1:\d+)", log.read_text()))[1]
        api = httpx.Client(base_url=f"{address}/api", trust_env=False, timeout=60)

        def states():
            runs = api.post("/flow_runs/filter", json={"sort": "EXPECTED_START_TIME_ASC"}).json()
            assert not {"CRASHED", "FAILED"} & {run["state_type"] for run in runs}
            return [run["state_name"] for run in runs]

        eventually(lambda: states() and server.chats)
        assert states().count("Running") == 1
        assert "Another `everglot schedule`" in cli(*command[3:], "--once").err
        assert api.get("/admin/settings").json()["server"]["analytics_enabled"] is False
        assert "Prefect Server" in httpx.get(address, trust_env=False).text
        preflight = {"Origin": "https://example.com", "Access-Control-Request-Method": "POST"}
        assert api.options("/flow_runs/filter", headers=preflight).status_code == 400

        may_answer.set()
        (summary, *_) = eventually(lambda: api.post("/artifacts/filter").json())
        assert "1 file translated, 1 file refused" in summary["data"]
        assert (project.folder / "outbox" / "news.txt").read_text() == f"{unseen[0][1]}\n"
        eventually(lambda: re.search("Completed.*Cancelled", " ".join(states())))

        started += process.children(recursive=True)
        for each in started:
            with suppress(psutil.NoSuchProcess):
                assert {link.laddr.ip for link in each.net_connections()} <= {"127.0.0.1"}
        process.send_signal(signal.SIGTERM)
        assert process.wait(120) == 0
        assert not psutil.wait_procs(started, 30)[1]
    finally:
        may_answer.set()
        for each in started + (process.children(recursive=True) if process.is_running() else []):
            with suppress(psutil.NoSuchProcess):
                each.kill()
    assert KEY in server.chats[0].headers["Authorization"]
    kept = b"".join(path.read_bytes() for path in [log, *project.folder.glob("derived/prefect/prefect.db*")])
    assert b"news.txt" in kept
    assert not [secret for secret in (KEY, *unseen[0]) if secret.encode() in kept]
    assert not (home / ".prefect").exists()


def test_two_projects_share_a_named_server(cli, make_project, pool, unseen, prefect_server):
    projects = [make_project(pool[:40], **LEXICAL) for _ in range(2)]
    for project in projects:
        drop(project, "shared.txt", [source for source, _ in unseen[:3]])
    done = cli("schedule", "-p", projects[0].folder, "--once")
    cut_short = cli("schedule", "-p", projects[1].folder, "--once", "--calls", 1)
    assert (done.status, cut_short.status) == (0, 1)
    assert "1 file translated" in done.out
    assert "budget of 1 calls is spent" in cut_short.out
    artifacts = get_client(sync_client=True).read_artifacts()
    assert len({each.key for each in artifacts if "shared.txt" in each.data}) == 2


@pytest.mark.parametrize("flow", ["inbox", "loop"])
def test_an_error_reaches_the_caller_whole_and_prefect_without_text(
    flow, make_project, monkeypatch, write, tmp_path, prefect_server
):
    def fail(*_):
        raise ModelError("The server said: a private sentence.")

    monkeypatch.setattr("everglot.sdk.translating.TranslationRun.translate", fail)
    project = make_project()
    drop(project, "a.txt", ["Mandi."])
    if flow == "inbox":
        state = inbox_flow(project.folder, return_state=True)
    else:
        state = lifelong_flow(project.folder, write("a.txt", ["Mandi."]), tmp_path / "out", return_state=True)
    with pytest.raises(ModelError, match="a private sentence"):
        state.result()
    stored = get_client(sync_client=True).read_flow_run(state.state_details.flow_run_id)
    assert stored.state.is_failed()
    assert "model cannot be used" in stored.state.message
    assert "private" not in stored.model_dump_json()


def test_the_loop_takes_a_catalogue(cli, make_project, unseen, write, tmp_path, prefect_server):
    catalogue = write("app.po", [f'msgid "{unseen[0][0]}"', 'msgstr ""'])
    outcome = cli(
        "loop", "-p", make_project().folder, catalogue, "-o", tmp_path / "out.po", "--method", "zero-shot"
    )
    assert "Translated 1 of 1" in outcome.out
    assert f'msgstr "{unseen[0][1]}"' in (tmp_path / "out.po").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either --cron"),
        (["--cron", "hourly"], "names no time"),
        (["--cron", "0 0 30 2 *"], "names no time"),
        (["--cron", ""], "names no time"),
        (["--once", "--method", "magic"], "Unknown method"),
        (["--once", "--calls", "-1"], "must be 0 or more"),
        (["--once", "--cost", "1"], "needs the price"),
        (["--once", "-p", "nowhere"], "not an Everglot project"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(cli, make_project, server, arguments, message):
    folder = make_project(model="anthropic/unpriced").folder
    outcome = cli("schedule", "-p", folder, *arguments)
    assert (outcome.status, message in outcome.err) == (2, True)
    assert not (server.chats or (folder / "inbox").exists() or (folder / "derived" / "prefect").exists())


def test_a_port_in_use_is_refused(tmp_path):
    from everglot.flows.local_server import local_server

    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ValueError, match="already in use"):
        local_server(tmp_path, taken.getsockname()[1]).__enter__()
