"""Servers and APIs, against a mock on loopback."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from mock_server import Mishap, MockServer, failure

from everglot import ModelError
from everglot.core.chat import Message, Request
from everglot.core.errors import ModelUnavailableError
from everglot.models import ModelOptions, load_model
from everglot.models.remote import caller, pacing
from everglot.sdk.settings import DEFAULT_SCORER


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(caller, "_FIRST_WAIT", 0.001)
    monkeypatch.setattr(caller, "_LONGEST_WAIT", 0.005)


@pytest.fixture
def project(make_project, pool):
    return make_project(pool[:40])


def connect(*servers, **options):
    return load_model("hosted_vllm/mock", ModelOptions(tuple(each.url for each in servers), **options))


def numbers(count):
    """Requests that the mock answers with their own number."""
    return [Request((Message("user", f"Friulian: {number}"),), 10) for number in range(count)]


def are_all_right(replies):
    return [reply.text for reply in replies] == [str(number) for number in range(len(replies))]


def arrivals(server, answer=None):
    times = []
    server.answer = lambda chat: times.append(time.monotonic()) or (answer or server.faithful)(chat)
    return times


def test_random_failures_lose_no_line_under_the_default_settings(server):
    dice = random.Random(0)
    faults = [failure(429), failure(500), Mishap.DROP, Mishap.BROKEN_JSON]
    server.answer = lambda chat: dice.choice(faults) if dice.random() < 0.2 else server.faithful(chat)
    assert are_all_right(connect(server).complete(numbers(200)))


@pytest.mark.parametrize("mishap", [Mishap.HANG, Mishap.TRICKLE])
def test_a_reply_that_never_ends_is_timed_out(server, mishap):
    server.answer = lambda chat: mishap
    (reply,) = connect(server, timeout=0.2, retries=0).complete(numbers(1))
    assert "did not answer in time" in reply.error


def test_a_429_holds_back_every_call_until_its_date(server):
    model = connect(server, concurrency=1, retries=0)
    until = int(time.time()) + 2
    busy = failure(429, **{"Retry-After": formatdate(until, usegmt=True)})
    server.answer = lambda chat: busy if chat.source == "0" else str(time.time())
    assert float(model.complete(numbers(2))[1].text) >= until - 0.01


def test_waiting_in_line_at_a_server_that_answers_others_uses_up_no_retry(server):
    tries = Counter()

    def favours_others(chat):
        tries[chat.source] += 1
        if chat.source == "0" and tries["0"] < 6:
            seen = len(server.chats)
            while len(server.chats) < seen + 2:
                time.sleep(0.005)
            return failure(429)
        return server.faithful(chat)

    server.answer = favours_others
    assert are_all_right(connect(server, concurrency=2, retries=1).complete(numbers(100)))


def test_concurrency_is_reached_and_never_passed_even_from_two_threads(server):
    together, busy, peaks = threading.Barrier(3, timeout=30), [], []

    def answer(chat):
        busy.append(chat)
        peaks.append(len(busy))
        together.wait()
        busy.pop()
        return server.faithful(chat)

    server.answer, model = answer, connect(server, concurrency=3)
    with ThreadPoolExecutor() as threads:
        assert all(map(are_all_right, threads.map(model.complete, [numbers(3)] * 2)))
    assert max(peaks) == 3


@pytest.mark.parametrize(("quick_share", "most"), [(1.0, 64), (0.0, 16)])
def test_by_default_only_quick_answers_bring_more_calls_at_once(server, monkeypatch, quick_share, most):
    monkeypatch.setattr(pacing, "_QUICK_SHARE", quick_share)
    together, busy, peaks = threading.Barrier(most, timeout=30), [], []

    def answer(chat):
        busy.append(chat)
        peaks.append(len(busy))
        if int(chat.source) >= 64:
            together.wait()
        busy.pop()
        return server.faithful(chat)

    server.answer = answer
    assert are_all_right(connect(server, retries=0).complete(numbers(64 + 2 * most)))
    assert max(peaks) == most


@pytest.mark.parametrize("cap", [{"requests_per_minute": 3}, {"tokens_per_minute": 1000, "max_tokens": 300}])
def test_a_minutes_cap_holds(server, monkeypatch, cap):
    """With a minute of 0.3 s, and room for three calls in each, the seventh starts in the third."""
    monkeypatch.setattr(pacing, "_MINUTE", 0.3)
    times, started = arrivals(server, lambda chat: "word " * 300), time.monotonic()
    assert not any(reply.error for reply in connect(server, **cap).complete(numbers(7)))
    assert max(times) - started >= 0.6


def test_a_request_larger_than_a_minutes_tokens_still_goes(server):
    assert are_all_right(connect(server, tokens_per_minute=10).complete(numbers(1)))


def test_a_spent_quota_stops_the_run_with_every_reply_delivered(server):
    spent = failure(429, "insufficient_quota")
    server.answer = lambda chat: spent if int(chat.source) >= 30 else server.faithful(chat)
    delivered = {}
    with pytest.raises(ModelUnavailableError, match="quota"):
        connect(server, concurrency=4).complete(numbers(500), delivered.update)
    assert are_all_right([delivered[position] for position in range(30)])
    assert len(server.chats) <= 34


def test_ctrl_c_does_not_wait_for_calls_that_hang(server):
    def interrupt(replies):
        raise KeyboardInterrupt

    server.answer = lambda chat: server.faithful(chat) if chat.source == "0" else Mishap.HANG
    model = connect(server, concurrency=4, timeout=3600)
    with pytest.raises(KeyboardInterrupt):
        model.complete(numbers(100), interrupt)
    server.answer = server.faithful
    assert are_all_right(model.complete(numbers(8)))


def test_a_server_that_is_down_fails_a_batch_in_place_and_ends_a_long_run(server):
    server.answer, model = lambda chat: failure(503), connect(server)
    assert all("did not answer" in reply.error for reply in model.complete(numbers(100)))
    with pytest.raises(ModelUnavailableError, match="the next run goes on"):
        model.complete(numbers(10_000))
    assert len(server.chats) < 150
    server.answer = server.faithful
    assert are_all_right(model.complete(numbers(3)))


def test_a_short_outage_uses_up_no_segments_retries(server):
    server.answer = lambda chat: failure(503) if len(server.chats) <= 30 else server.faithful(chat)
    assert are_all_right(connect(server, concurrency=4).complete(numbers(40)))


def test_many_segments_that_always_fail_are_not_taken_for_an_outage(server):
    server.answer = lambda chat: failure(500) if chat.source in [*"0123456789"] else server.faithful(chat)
    replies = connect(server, concurrency=4, retries=3).complete(numbers(15))
    assert [bool(reply.error) for reply in replies] == [True] * 10 + [False] * 5


def test_segments_that_the_server_refuses_never_end_the_run(server, monkeypatch):
    monkeypatch.setattr("everglot.models.remote.model._MOST_UNANSWERED", 4)
    server.answer = lambda chat: failure(400)
    assert all("refused the request" in reply.error for reply in connect(server).complete(numbers(8)))


def test_a_wrong_key_is_not_taken_for_a_server_that_cannot_score(server):
    server.reply = lambda *_: failure(401)
    with pytest.raises(ModelError, match="refused the key"):
        assert connect(server).can_score


def test_replicas_share_the_work_and_score_text(server):
    with MockServer([]) as second:
        model = connect(server, second)
        assert are_all_right(model.complete(numbers(16)))
        assert len(server.chats) == len(second.chats) == 8
        assert model.perplexities(["Mandi"]) == connect(server).perplexities(["Mandi"])


@pytest.mark.parametrize("fault", [failure(500), failure(429), Mishap.DROP, Mishap.HANG])
def test_a_failing_replica_is_passed_over_without_a_retry(server, fault):
    with MockServer([]) as failing:
        failing.answer = lambda chat: fault
        model = connect(failing, server, retries=0, concurrency=2, timeout=2)
        assert are_all_right(model.complete(numbers(12)))
        assert 0 < len(failing.chats) < 6


def test_replicas_do_not_multiply_retries_and_keep_the_servers_delay(server):
    with MockServer([]) as second:
        second.answer = busy = lambda chat: failure(429, **{"Retry-After": 0.3})
        times = arrivals(server, busy)
        assert connect(server, second, retries=1).complete(numbers(1))[0].error
        assert len(server.chats) == len(second.chats) == 2
        assert times[1] - times[0] >= 0.3


def test_cost_is_recorded_from_the_price_in_the_settings(make_project):
    project = make_project(prices={"hosted_vllm/mock": {"input": 2, "output": 8}})
    project.translate(["Mandi"], method="zero-shot")
    usage = project.status().usage
    assert usage.cost == pytest.approx((2 * usage.prompt_tokens + 8 * usage.completion_tokens) / 1e6)
    assert usage.cost > 0


def test_a_failed_segment_keeps_its_place_and_is_no_bad_case(project, server, unseen):
    rows = unseen[:6]
    server.answer = lambda chat: failure(500) if chat.source == rows[2][0] else server.faithful(chat)
    results = project.translate([source for source, _ in rows], method="icl", learn=True)
    assert [each.target for each in results] == [target * (i != 2) for i, (_, target) in enumerate(rows)]
    assert "did not answer" in results[2].error
    assert not results[2].accepted
    assert results[2].bad_case is None


def test_a_wrong_key_stops_the_run(make_project, server, unseen):
    server.answer = lambda chat: failure(401)
    with pytest.raises(ModelError, match="refused the key"):
        make_project(retries=3, concurrency=2).translate([source for source, _ in unseen])
    assert len(server.chats) < 10


def test_a_key_that_the_server_quotes_is_neither_shown_nor_stored(make_project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret-key")
    server.answer = lambda chat: failure(400, f"bad request with {chat.headers['Authorization']}")
    project = make_project(model="openai/mock")
    (result,) = project.translate(["Mandi"], learn=True)
    assert "Bearer $OPENAI_API_KEY" in result.error
    assert not any(
        b"very-secret" in path.read_bytes() for path in project.folder.rglob("*") if path.is_file()
    )


def test_a_vllm_model_with_no_address_is_refused_before_any_call(make_project):
    with pytest.raises(ModelError, match="needs the address"):
        make_project(api_base=None).translate(["Mandi"])


def test_api_base_is_not_used_for_another_provider(make_project, server):
    roles = make_project(endpoints={"hosted_vllm/big": "http://big.invalid/v1"}).workspace.roles
    assert roles.addresses("hosted_vllm/other") == (server.url,)
    assert roles.addresses("hosted_vllm/big") == ("http://big.invalid/v1",)
    assert roles.addresses("anthropic/claude") == ()


def test_a_prompt_that_is_too_long_loses_demonstrations_not_its_input(project, server, unseen):
    too_long = failure(400, "This model's maximum context length is 100 tokens.")
    server.answer = lambda chat: too_long if len(chat.demonstrations) > 2 else server.faithful(chat)
    (result,) = project.translate([unseen[0][0]], method="icl")
    assert result.target == unseen[0][1]
    assert server.chats[1].demonstrations == server.chats[0].demonstrations[-2:]


def test_the_translator_scores_text_if_it_can_and_else_the_default_scorer(make_project, server):
    assert make_project().workspace.roles.scorer == "hosted_vllm/mock"
    server.can_score = False
    assert make_project().workspace.roles.scorer == DEFAULT_SCORER


def test_an_openai_key_is_not_sent_to_a_vllm_server(project, server, unseen, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret-key")
    sent, reply = [], server.reply
    server.reply = lambda path, body, headers: sent.append((path, str(headers))) or reply(path, body, headers)
    project.translate([unseen[0][0]], method="icl")
    assert {path for path, _ in sent} == {"/v1/completions", "/v1/chat/completions"}
    assert not any("very-secret" in headers for _, headers in sent)


def test_an_outage_of_the_scorer_loses_no_translation(project, server, unseen):
    project.translate([unseen[0][0]], method="icl")
    reply = server.reply
    server.reply = lambda path, *rest: reply(path, *rest) if "chat" in path else failure(503)
    (result,) = project.translate([unseen[1][0]], method="icl")
    assert (result.target, result.accepted) == (unseen[1][1], True)


def test_an_outage_of_the_optimizer_loses_no_translation(make_project, server, pool):
    project = make_project(pool, bad_cases_to_improve=1, held_out_pairs=1)
    server.answer = lambda chat: failure(503) if chat.is_rewrite else "Far, far too long for that."
    assert project.translate(["Mandi."], method="dail", learn=True)[0].target
    assert project.is_due(method="dail")
