"""Servers and APIs, against a mock on loopback."""

import time

import pytest

from everglot import ModelError
from everglot.sdk.settings import DEFAULT_SCORER


def failure(status, message="no", **headers):
    return status, {"error": {"message": message}}, headers


def test_a_failed_segment_keeps_its_place_and_is_no_bad_case(project, server, unseen):
    rows = unseen[:6]
    server.answer = lambda chat: failure(500) if chat.source == rows[2][0] else server.faithful(chat)
    results = project.translate([source for source, _ in rows], method="icl", learn=True)
    assert [each.target for each in results] == [target * (i != 2) for i, (_, target) in enumerate(rows)]
    assert "did not answer" in results[2].error
    assert not results[2].accepted
    assert results[2].bad_case is None


def test_a_retry_waits_as_long_as_the_server_asks(make_project, server, unseen):
    times = []

    def busy_once(chat):
        times.append(time.monotonic())
        return failure(429, **{"Retry-After": 1}) if len(times) == 1 else server.faithful(chat)

    server.answer = busy_once
    (result,) = make_project(retries=3).translate([unseen[0][0]])
    assert result.target == unseen[0][1]
    assert len(times) == 2
    assert times[1] - times[0] >= 1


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
    roles = make_project(endpoints={"hosted_vllm/big": "http://127.0.0.1:1/v1"}).workspace.roles
    assert roles.addresses("hosted_vllm/other") == server.url
    assert roles.addresses("hosted_vllm/big") == "http://127.0.0.1:1/v1"
    assert roles.addresses("anthropic/claude") is None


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
