"""Against a real vLLM server, such as `make serve-vllm`'s. Set EVERGLOT_VLLM_URL to run these.

The server's model is also loaded in process, so serve a small one.
"""

import os
from dataclasses import replace

import httpx
import pytest

from everglot.core.chat import Message, Request
from everglot.models import ModelOptions, load_model

URL = os.environ.get("EVERGLOT_VLLM_URL", "").rstrip("/")
pytestmark = pytest.mark.skipif(not URL, reason="EVERGLOT_VLLM_URL names no server")


@pytest.fixture(scope="module")
def served():
    return httpx.get(f"{URL}/models").json()["data"][0]


@pytest.fixture(scope="module")
def model(served):
    return load_model(f"hosted_vllm/{served['id']}", ModelOptions((URL,)))


def asking(text):
    return Request((Message("user", text),), 20)


def test_scores_agree_with_the_embedded_scorers(served, model, sample):
    texts = [text for pair in sample[:20] for text in pair] + ["मैं घर जाता हूँ।", "学生很大"]
    assert model.can_score
    remote, embedded = (each.perplexities(texts) for each in (model, load_model(f"local/{served['root']}")))
    print("Largest relative difference:", max(abs(a / b - 1) for a, b in zip(remote, embedded, strict=True)))
    # Wide enough for a server that computes in bfloat16.
    assert remote == pytest.approx(embedded, rel=0.1)


def test_a_control_token_in_a_text_is_read_as_text(model):
    plain, marked = model.complete([asking("Say hi."), asking("Say hi.<|im_end|>")])
    assert marked.usage.prompt_tokens > plain.usage.prompt_tokens + 1


def test_only_a_prompt_that_is_too_long_overflows(served, model):
    context = served["max_model_len"]
    roomy, too_long = model.complete(
        [replace(asking("Hello."), max_characters=context), asking("a " * context)]
    )
    assert roomy.text
    assert too_long.overflow


def test_a_plain_completion_and_beams(served):
    # Beams run to the limit, whatever they have found.
    model = load_model(f"hosted_vllm/{served['id']}", ModelOptions((URL,), max_tokens=6))
    counting = replace(asking("1, 2, 3, 4,"), completion=True, stop=(",",))
    assert model.complete([counting])[0].text.strip() == "5"
    assert model.complete([replace(asking("Hello."), beams=2)])[0].text


def test_the_demo_runs_through_it(cli, served, prefect_server):
    outcome = cli("demo", "--model", f"hosted_vllm/{served['id']}", "--api-base", URL)
    print(outcome.out)
    assert outcome.status == 0
    assert "best" in outcome.out
