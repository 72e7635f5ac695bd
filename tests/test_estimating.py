import json

import pytest

from everglot import Method, Segment
from everglot.models.remote.catalogue import count_tokens
from everglot.sdk.estimating import estimate

LEXICAL = {"retrieval": "lexical"}


def estimated(project, texts, method=Method.BEST):
    return estimate(project.workspace, [Segment(text) for text in texts], method, False)


def test_an_estimate_matches_the_run_and_changes_nothing(make_project, server, pool, unseen):
    prices = {"hosted_vllm/mock": {"input": 1, "output": 10}}
    project = make_project(pool, prices=prices, recipe=LEXICAL | {"repair": False}, concurrency=1)
    texts = [*(source for source, _ in unseen[:20]), unseen[0][0], "", pool[0][0]]
    before = list(project.workspace.record.database._connection.iterdump())
    guess = estimated(project, texts)
    assert not server.chats
    assert list(project.workspace.record.database._connection.iterdump()) == before

    project.translate(texts)
    assert (guess.segments, guess.calls, len(server.chats)) == (23, 20, 20)
    assert json.loads(json.dumps(guess.to_json()))["prompt"] == server.chats[0].messages
    assert server.chats[0].last in str(guess)
    written = sum(count_tokens(target) for _, target in unseen[:20])
    assert guess.completion_tokens == pytest.approx(written, rel=0.15)
    assert guess.cost == pytest.approx((guess.prompt_tokens + 10 * guess.completion_tokens) / 1e6)


def test_a_long_file_is_estimated_from_a_sample(make_project):
    project, texts = make_project(), [f"Frase numar {i}." for i in range(100, 1000)]
    few, many = (estimated(project, part, Method.ZERO_SHOT) for part in (texts[:90], texts))
    assert (many.calls, many.prompt_tokens, many.cost) == (900, 10 * few.prompt_tokens, 0)


def test_no_key_is_needed_and_an_unknown_price_is_not_called_free(make_project, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    known, unknown = (
        estimated(make_project(model=f"anthropic/{name}", api_base=None), ["Mandi"])
        for name in ("claude-sonnet-4-5", "claude-of-tomorrow")
    )
    assert known.cost > 0
    assert unknown.cost is None
    assert "[prices]" in str(unknown)


def test_a_draft_model_is_counted_but_not_called(make_project, server, pool, unseen):
    project = make_project(pool, draft_model="hosted_vllm/drafts", recipe=LEXICAL)
    assert estimated(project, [source for source, _ in unseen[:5]]).calls == 10
    assert estimated(project, [unseen[0][0]], Method.DRAFT).calls == 0
    assert not server.chats
