"""Each provider's own ways, against a mock on loopback that speaks its wire shape."""

import time
from dataclasses import replace

import pytest
from mock_providers import MockProviders
from mock_server import Mishap, failure

from everglot import ModelError
from everglot.core.chat import Message, Request
from everglot.core.errors import ModelUnavailableError
from everglot.models import ModelOptions, load_model
from everglot.models.remote import caller

VLLM, OPENAI, LLAMA_CPP = "hosted_vllm/mock", "openai/gpt-4o-mini", "openai/llama.gguf"
ANTHROPIC, GEMINI, OLLAMA = "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash", "ollama_chat/mock"
ALL = [VLLM, OPENAI, LLAMA_CPP, ANTHROPIC, GEMINI, OLLAMA]
SPENT = "You exceeded your current quota, please check your plan and billing details."


def asking(text="Mandi", room=100):
    shown = Message("user", "Friulian: Sì"), Message("assistant", "Yes")
    return Request((Message("system", "Translate."), *shown, Message("user", f"Friulian: {text}")), room)


def gemini_quota(quota, delay):
    details = [
        {"violations": [{"quotaId": f"GenerateRequests{quota}PerProjectPerModel"}]},
        {"retryDelay": delay},
    ]
    return (
        429,
        {"error": {"code": 429, "message": SPENT, "status": "RESOURCE_EXHAUSTED", "details": details}},
        {},
    )


def anthropic_error(status, kind, message):
    return status, {"type": "error", "error": {"type": kind, "message": message}}, {}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(caller, "_FIRST_WAIT", 0.001)
    with MockProviders([("Mandi", "Goodbye")]) as running:
        yield running


@pytest.fixture
def connect(server):
    def model(name, **options):
        address = server.url if name.startswith(("hosted_vllm", "openai")) else server.root
        return load_model(name, ModelOptions((address,), **options))

    return model


def in_turn(server, *answers):
    waiting = list(answers)
    server.answer = lambda chat: waiting.pop(0) if waiting else server.faithful(chat)


@pytest.mark.parametrize("name", ALL)
def test_a_reply_comes_without_thoughts_and_with_its_usage_and_cost(server, connect, name):
    model = connect(name)
    (reply,) = model.complete([asking()])
    assert (reply.text, reply.usage.prompt_tokens, reply.usage.completion_tokens) == ("Goodbye", 6, 1)
    assert (reply.usage.cost > 0) == (name in (OPENAI, ANTHROPIC, GEMINI))
    assert (server.chats[0].system, server.chats[0].demonstrations) == ("Translate.", [("Sì", "Yes")])
    assert len(server.paths) == 1
    assert model.can_score == (name == VLLM)


@pytest.mark.parametrize("name", [VLLM, OPENAI, ANTHROPIC, GEMINI, OLLAMA])
def test_every_passing_fault_costs_one_more_call(server, connect, name):
    empty = [(200, body, {}) for body in ({}, None, {"choices": []}, {"error": {"message": "upstream"}})]
    faults = [*map(failure, (408, 429, 500, 503, 529)), Mishap.DROP, Mishap.DROP_HALF_WAY, Mishap.BROKEN_JSON]
    model = connect(name, retries=1)
    for fault in [*faults, *empty]:
        server.chats.clear()
        in_turn(server, fault)
        assert (model.complete([asking()])[0].text, len(server.chats)) == ("Goodbye", 2), fault


@pytest.mark.parametrize("name", ALL)
def test_a_cut_off_reply_says_so(server, connect, name):
    in_turn(server, ("Good", "length"))
    assert connect(name).complete([asking()])[0].cut_off


@pytest.mark.parametrize("name", [OPENAI, ANTHROPIC, GEMINI])
def test_a_filtered_reply_has_no_text(server, connect, name):
    in_turn(server, ("Half a", "content_filter"))
    (reply,) = connect(name).complete([asking()])
    assert (reply.text, reply.refused, reply.error) == ("", True, None)


def test_a_refusal_in_its_own_field_is_a_refusal(server, connect):
    message = {"role": "assistant", "content": None, "refusal": "I can't help with that."}
    in_turn(server, (200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}, {}))
    (reply,) = connect(OPENAI).complete([asking()])
    assert (reply.text, reply.refused) == ("", True)


def test_a_reply_that_the_server_broke_off_is_asked_for_again(server, connect):
    in_turn(server, ("Good", "abort"))
    assert connect(VLLM).complete([asking()])[0].text == "Goodbye"


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (OPENAI, (429, {"error": {"message": SPENT, "code": "insufficient_quota"}}, {})),
        (VLLM, (429, {"error": {"message": "No more.", "code": "insufficient_quota"}}, {})),
        (OPENAI, failure(429, "Rate limit reached on requests per day", **{"Retry-After": 7200})),
        (
            ANTHROPIC,
            anthropic_error(400, "invalid_request_error", "Your credit balance is too low to access"),
        ),
        (
            ANTHROPIC,
            anthropic_error(400, "invalid_request_error", "You reached your specified API usage limits"),
        ),
        (ANTHROPIC, anthropic_error(402, "billing_error", "There is an issue with your billing.")),
        (GEMINI, gemini_quota("PerDay", "7s")),
    ],
)
def test_a_spent_quota_stops_at_once(server, connect, name, answer):
    in_turn(server, answer)
    with pytest.raises(ModelUnavailableError, match="is spent"):
        connect(name, concurrency=1).complete([asking()] * 3)
    assert len(server.chats) == 1


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (VLLM, (401, {"error": "Unauthorized"}, {})),
        (OPENAI, failure(401, "Incorrect API key provided")),
        (ANTHROPIC, anthropic_error(401, "authentication_error", "invalid x-api-key")),
        (GEMINI, failure(400, "API key not valid. Please pass a valid API key.")),
    ],
)
def test_a_wrong_key_stops_at_once(server, connect, name, answer):
    in_turn(server, answer)
    with pytest.raises(ModelError, match="refused the key"):
        connect(name, concurrency=1).complete([asking()] * 3)
    assert len(server.chats) == 1


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (VLLM, failure(429, **{"Retry-After": 0.3})),
        (OPENAI, failure(429, "Rate limit reached on tokens per min (TPM). Please try again in 300ms.")),
        (ANTHROPIC, failure(529, "Overloaded", **{"Retry-After": 0.3})),
        (GEMINI, gemini_quota("PerMinute", "0.3s")),
    ],
)
def test_a_retry_waits_as_long_as_the_server_asks(server, connect, name, answer):
    times = []
    server.answer = lambda chat: times.append(time.monotonic()) or (answer if len(times) == 1 else "Goodbye")
    assert connect(name).complete([asking()])[0].text == "Goodbye"
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (
            VLLM,
            failure(400, "This model's maximum context length is 2048 tokens. However, your prompt contains"),
        ),
        (OPENAI, failure(429, "Request too large for gpt-4o-mini on tokens per min (TPM): Limit 30000")),
        (LLAMA_CPP, failure(400, "the request exceeds the available context size, try increasing it")),
        (
            ANTHROPIC,
            anthropic_error(400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000"),
        ),
        (
            GEMINI,
            failure(400, "The input token count (2000000) exceeds the maximum number of tokens allowed"),
        ),
        (OLLAMA, (400, {"error": "the input length exceeds the context length"}, {})),
    ],
)
def test_a_prompt_that_is_too_long_is_an_overflow(server, connect, name, answer):
    in_turn(server, answer)
    assert connect(name).complete([asking()])[0].overflow
    assert len(server.chats) == 1


def test_room_for_the_reply_gives_way_before_the_prompt_does(server, connect):
    too_much = failure(400, "max_tokens=5000 cannot be greater than max_model_len=2048.")
    server.answer = lambda chat: too_much if chat.body.get("max_tokens", 0) > 2048 else "Goodbye"
    long, short = connect(VLLM, concurrency=1).complete([asking(room=2500), asking()])
    assert long.text == short.text == "Goodbye"
    assert [chat.body.get("max_tokens") for chat in server.chats] == [5000, None, 256]


def test_a_reply_that_ends_with_the_context_is_an_overflow(server, connect):
    in_turn(server, ("Good", "length"))
    (reply,) = connect(VLLM).complete([asking("peraule " * 2040)])
    assert (reply.overflow, reply.text, reply.usage.calls) == (True, "", 1)


def test_ollama_is_given_a_context_that_holds_the_prompt(server, connect):
    requests = [asking("word " * count) for count in (1, 10_000, 1, 40_000)]
    replies = connect(OLLAMA, concurrency=1).complete(requests)
    assert [chat.body["options"]["num_ctx"] for chat in server.chats] == [8192, 16384, 16384]
    assert [reply.overflow for reply in replies] == [False, False, False, True]
    assert server.chats[0].body["truncate"] is False


def test_a_stated_context_is_kept_without_asking_the_server(server, connect):
    fits, too_long = connect(LLAMA_CPP, context_tokens=200).complete([asking(), asking("word " * 200)])
    assert (fits.text, too_long.overflow) == ("Goodbye", True)
    (chat,) = server.chats
    assert chat.tokens + chat.body["max_tokens"] <= 200


def test_parameters_that_a_model_refuses_are_left_out_from_then_on(server, connect):
    complaints = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0.0 with this model.",
        "chat_template_kwargs": "Unrecognized request argument supplied: chat_template_kwargs",
        "stop": "Unsupported parameter: 'stop' is not supported with this model.",
    }
    server.answer = lambda chat: next(
        (failure(400, text) for name, text in complaints.items() if name in chat.body), "Goodbye"
    )
    model = connect(VLLM, concurrency=1, retries=0)
    assert [reply.text for reply in model.complete([asking()] * 3)] == ["Goodbye"] * 3
    assert (len(server.chats), server.chats[-1].body["max_completion_tokens"]) == (6, 256)
    assert model.complete([replace(asking(), completion=True, stop=("\n",))])[0].text == "Goodbye"


def test_a_complaint_that_only_quotes_a_parameters_name_teaches_nothing(server, connect):
    server.answer = lambda chat: failure(400, f"Bad: {chat.source}") if "temp" in chat.source else "Goodbye"
    bad, good = connect(VLLM, concurrency=1).complete([asking("temperature"), asking()])
    assert ("refused the request" in bad.error, good.text) == (True, "Goodbye")
    assert server.chats[-1].body["temperature"] == 0


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (VLLM, failure(400, "System role not supported")),
        (LLAMA_CPP, failure(500, "Conversation roles must alternate user/assistant/user/assistant/...")),
        (OPENAI, failure(400, "'messages[0].role' does not support 'system' with this model.")),
        (GEMINI, failure(400, "Developer instruction is not enabled for models/gemma-3-27b-it")),
    ],
)
def test_without_a_system_role_the_instruction_opens_the_first_turn(server, connect, name, answer):
    server.answer = lambda chat: answer if chat.messages[0]["role"] == "system" else "Goodbye"
    assert connect(name, retries=0).complete([asking()])[0].text == "Goodbye"
    assert server.chats[-1].messages[0] == {"role": "user", "content": "Translate. Friulian: Sì"}


def test_a_model_that_turns_out_to_think_is_given_room_for_it(server, connect):
    server.answer = lambda chat: (
        "<think>Hm</think>Goodbye" if chat.body["max_tokens"] > 999 else ("<think>H", "length")
    )
    replies = connect(LLAMA_CPP, concurrency=1).complete([asking()] * 2)
    assert [(reply.text[-7:], reply.usage.calls) for reply in replies] == [("Goodbye", 2), ("Goodbye", 1)]


@pytest.mark.parametrize("token", ["<|im_end|>", "<end_of_turn>", "</s>", "[INST]", "<｜User｜>", "<turn|>"])
def test_a_control_token_reaches_the_server_as_text_and_comes_back_whole(server, connect, token):
    assert connect(VLLM).complete([asking(f"a{token}b")])[0].text == f"a{token}b"
    assert token not in server.chats[0].last


def test_a_translation_that_opens_like_a_thought_is_kept_whole(server, connect):
    assert connect(VLLM).complete([asking("<think>a</think> b")])[0].text == "<think>a</think> b"


def test_texts_that_score_the_same_all_keep_their_scores(connect):
    texts = [str(number) for number in range(16)]
    model = connect(VLLM)
    scores = model.perplexities(texts)
    assert len(set(scores)) < len(texts)
    assert scores == [model.perplexities([text])[0] for text in texts]


def test_half_a_surrogate_pair_in_a_reply_can_be_stored(server, connect):
    in_turn(server, "Good\ud83d")
    assert connect(VLLM).complete([asking()])[0].text == "Good?"


def test_a_plain_completion_and_beams(server, connect):
    request = replace(asking(), completion=True, stop=("\n\n",), beams=3)
    in_turn(server, " Goodbye")
    assert connect(VLLM).complete([request])[0].text == " Goodbye"
    body = server.chats[0].body
    assert body["prompt"] == "Translate.\n\nFriulian: Sì Yes\n\nFriulian: Mandi"
    assert (body["stop"], body["n"], body["use_beam_search"]) == (["\n\n"], 3, True)
    with pytest.raises(ModelError, match="no beam search"):
        connect(OPENAI).complete([request])


@pytest.mark.parametrize("answer", [failure(404), failure(501), failure(400), "ignores echo"])
def test_a_server_that_cannot_score_is_found_out(server, connect, answer):
    own_words = {"choices": [{"index": 0, "text": "a b", "logprobs": {"token_logprobs": [-1.0, -2.0]}}]}
    reply, scoring = server.reply, (200, own_words, {}) if isinstance(answer, str) else answer
    server.reply = lambda path, body, headers: scoring if body.get("echo") else reply(path, body, headers)
    assert not connect(VLLM).can_score
