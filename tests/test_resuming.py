"""A command that is cut short resumes, and pays again only for the calls that were under way."""

import os
import signal
import threading
from collections import Counter

import mock_embedder
import pytest
from faults_processes import exit_status, start_command
from mock_server import Mishap, failure

from everglot import BudgetError, InputError, ModelError
from everglot.models import embedder
from everglot.models.remote import window

CONCURRENCY = 4
SPENT = failure(429, "insufficient_quota")


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(embedder, "embed", mock_embedder.embed)
    monkeypatch.setattr(window, "_SECONDS_TO_FINISH", 30)


@pytest.fixture
def project(make_project, pool):
    return make_project(pool[:50], concurrency=CONCURRENCY)


@pytest.fixture
def sources(unseen):
    return [source for source, _ in unseen[:45]]


@pytest.fixture
def targets(unseen):
    return [target for _, target in unseen[:45]]


@pytest.fixture
def paid(server):
    """Counts the answers to each prompt's last turn. After `paid.left` more, `paid.then()` answers."""

    class Paid(Counter):
        left, then, translate = float("inf"), None, staticmethod(server.faithful)

        @property
        def again(self):
            return self.total() - len(self)

    counts, lock = Paid(), threading.Lock()

    def answer(chat):
        with lock:
            counts.left -= 1
            if counts.left < 0:
                return counts.then()
            counts[chat.system, chat.last] += 1
        return counts.translate(chat)

    server.answer = answer
    return counts


def stop_after(paid, calls, then=lambda: SPENT):
    paid.left, paid.then = calls, then


def go_on(paid):
    paid.left = float("inf")


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_command_resumes_after_a_signal(
    project, paid, sources, targets, write, tmp_path, cli, stop, status
):
    output, signalled = write("out.txt", ["an earlier run's"]), threading.Event()
    arguments = "translate", write("in.txt", sources), "-p", project.folder, "-o", output
    stop_after(paid, 39, lambda: signalled.set() or Mishap.HANG)
    process = start_command(tmp_path / "log", *arguments)
    assert signalled.wait(300)
    os.kill(process.pid, stop)
    assert exit_status(process, 60) == status
    assert "Traceback" not in (tmp_path / "log").read_text()
    assert output.read_text() == "an earlier run's\n"

    go_on(paid)
    assert cli(*arguments).status == 0
    assert output.read_text().splitlines() == targets
    assert paid.again < CONCURRENCY
    assert 0 < project.status().pairs["self"] <= len(sources)


@pytest.mark.parametrize("method", ["best", "dail", "icl"])
def test_a_spent_quota_loses_nothing_while_learning(project, paid, sources, targets, write, cli, method):
    arguments = "translate", write("in.txt", sources), "-p", project.folder, "--method", method
    for _ in range(2):
        stop_after(paid, 19)
        stopped = cli(*arguments)
        assert (stopped.status, "quota" in stopped.err) == (1, True)
    go_on(paid)
    assert cli(*arguments).out.splitlines() == targets
    assert paid.again == 0
    assert project.status().usage.calls == paid.total()


def test_the_papers_loop_resumes_within_a_rewrite(make_project, pool, paid, sources, server):
    project = make_project(pool[:50], concurrency=CONCURRENCY, bad_cases_to_improve=1, held_out_pairs=6)
    paid.translate = lambda chat: "No. " * 60 if chat.source == sources[0] else server.faithful(chat)
    stop_after(paid, 25 + 3)
    with pytest.raises(ModelError, match="quota"):
        project.translate(sources[:30], method="dail", learn=True)
    go_on(paid)
    assert all(each.target for each in project.translate(sources[:30], method="dail", learn=True)[1:])
    assert paid.again == 0
    assert len(project.history("dail")) == 1


def test_a_wrong_key_loses_nothing(project, paid, sources, targets):
    stop_after(paid, 10, lambda: failure(401))
    with pytest.raises(ModelError, match="key"):
        project.translate(sources[:20])
    go_on(paid)
    assert [each.target for each in project.translate(sources[:20])] == targets[:20]
    assert paid.again == 0


def test_a_full_disk_stops_the_run_and_the_next_one_resumes(project, paid, sources, targets):
    database = project.workspace.record.database
    project.translate(sources[:1])
    database.rows("PRAGMA max_page_count = 1")
    with pytest.raises(OSError, match="free some disk space"):
        project.translate(sources[1:], learn=True)
    database.rows("PRAGMA max_page_count = 100000")
    assert [each.target for each in project.translate(sources[1:], learn=True)] == targets[1:]
    assert paid.again <= CONCURRENCY


@pytest.mark.parametrize("fault", [failure(500), ("Half a", "length")])
def test_after_a_run_with_failed_lines_only_those_are_paid_again(
    project, server, sources, targets, write, cli, fault
):
    arguments = "translate", write("in.txt", sources[:10]), "-p", project.folder, "--method", "icl"
    server.answer = lambda chat: fault if chat.source == sources[3] else server.faithful(chat)
    first = cli(*arguments)
    assert (first.status, first.out.splitlines()) == (1, [*targets[:3], "", *targets[4:10]])
    server.answer, server.chats = server.faithful, []
    second = cli(*arguments)
    assert (second.status, second.out.splitlines()) == (0, targets[:10])
    assert [chat.source for chat in server.chats] == [sources[3]]


def test_a_finished_run_leaves_nothing_and_a_correction_beats_a_saved_line(project, paid, sources):
    stop_after(paid, 35)
    with pytest.raises(ModelError):
        project.translate(sources)
    go_on(paid)
    project.correct(sources[0], "Corrected.")
    assert project.translate(sources)[0].target == "Corrected."
    left = project.workspace.record.database.rows("SELECT count(*) FROM undelivered WHERE job != 'replies'")
    assert left == [(0,)]


def test_bootstrap_resumes_and_files_each_reply_once(make_project, paid, sources, server):
    project = make_project(concurrency=CONCURRENCY)
    paid.translate = lambda chat: "" if chat.source in sources[:8] else server.faithful(chat)
    stop_after(paid, 40)
    with pytest.raises(ModelError, match="quota"):
        project.bootstrap(sources, "fur_Latn")
    go_on(paid)
    result = project.bootstrap(sources, "fur_Latn")
    assert (result.pairs + result.bad_cases, result.failed, paid.again) == (45, 0, 0)
    assert project.status().usage.calls == 45


def test_an_outage_files_no_bad_case(project, server, sources, write, cli):
    server.answer = lambda chat: failure(503)
    outcome = cli("translate", write("in.txt", sources), "-p", project.folder)
    assert (outcome.status, outcome.out, project.status().bad_cases) == (1, "\n" * 45, 0)


def test_a_budget_of_calls_is_met_exactly_and_the_next_run_goes_on(project, paid, sources, targets):
    for spent in (20, 40):
        with pytest.raises(BudgetError, match="20 calls"), project.budget(calls=20):
            project.translate(sources, method="dail", learn=True)
        assert paid.total() == spent
    assert [each.target for each in project.translate(sources, method="dail", learn=True)] == targets
    assert paid.again == 0


@pytest.mark.parametrize("limit", [{"tokens": 900}, {"cost": 0.0009}])
def test_a_budget_of_tokens_or_money_is_never_passed(make_project, sources, limit):
    project = make_project(prices={"hosted_vllm/mock": {"input": 1, "output": 1}})
    with pytest.raises(BudgetError), project.budget(**limit) as budget:
        project.translate(sources, method="zero-shot")
    assert 0 < budget.spent.tokens == project.status().usage.tokens <= 900


def test_a_budget_of_money_needs_a_price(make_project, server):
    project = make_project(model="anthropic/claude-of-tomorrow")
    with pytest.raises(InputError, match=r"\[prices\]"), project.budget(cost=1):
        project.translate(["Mandi"], method="zero-shot")
    assert not server.chats


def test_an_unfinished_run_delivers_nothing_from_pairs_that_were_removed(make_project, server, unseen):
    project = make_project([(unseen[0][0], "A wrong memory.")], recipe={"shots": 0})
    sources = [source for source, _ in unseen[:3]]
    with pytest.raises(BudgetError), project.budget(calls=1):
        project.translate(sources)
    project.memory.remove(project.memory.pairs())
    assert [each.target for each in project.translate(sources)] == [target for _, target in unseen[:3]]
