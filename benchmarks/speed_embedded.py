"""The default method on an embedded model, against 5-shot prompting on vLLM and on transformers.

vLLM takes part if EVERGLOT_VLLM_URL names a server of the same model, with a cold prefix cache.
"""

import os

import speed_peers
from public_data import ENGLISH, flores, human_pool
from rapidfuzz.distance import Prefix
from speed_runs import RESULTS, kept, project_copy, timed_translation
from tables import print_table

from everglot.core.segments import as_segments

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
LANGUAGE = "lmo_Latn"
PAIRS = 3000
SENTENCES = 100
ROOM = 128


def workload():
    rows = flores(LANGUAGE, ENGLISH)
    test = [rows[i * len(rows) // SENTENCES] for i in range(SENTENCES)]
    return human_pool(LANGUAGE, ENGLISH)[::2][:PAIRS], rows[1:3], test


def embedded_peer(name, url):
    import torch

    from everglot.models.local.weights import best_device, has_bfloat16

    pool, warm_up, test = workload()
    prompts = speed_peers.Prompts(pool, "Lombard", "English", RESULTS / "peer-embedded")
    if name == "vLLM":
        translate = speed_peers.through_litellm(prompts, f"hosted_vllm/{MODEL}", url, SENTENCES, ROOM)
    else:
        dtype = torch.bfloat16 if has_bfloat16(best_device()) else torch.float32
        translate = speed_peers.through_transformers(prompts, MODEL, dtype, ROOM)
    return timed_translation(translate, warm_up, test)


def embedded_method(method):
    pool, warm_up, test = workload()

    def prepare(project):
        project.add_pairs(pool)
        project.reindex()

    with project_copy(
        "embedded", prepare, source=LANGUAGE, target=ENGLISH, model=f"local/{MODEL}"
    ) as project:
        found = timed_translation(lambda texts: project.translate(texts, method=method), warm_up, test)
        return found | {"uncached": uncached_tokens(project, method, [source for source, _ in test])}


def uncached_tokens(project, method, sentences):
    """A sentence's mean, of the prompt tokens after the longest start that an earlier prompt shares."""
    from everglot.models import load_model
    from everglot.sdk.pipeline import Pipeline

    pipeline = Pipeline(project.workspace.knowledge(False), project.recipe(method))
    requests = map(pipeline.translator.request, pipeline.briefer.briefs(as_segments(sentences)))
    prompts = [load_model(f"local/{MODEL}").encode_chat(request.messages) for request in requests]
    shared = [
        max((Prefix.similarity(prompt, earlier) for earlier in prompts[:place]), default=0)
        for place, prompt in enumerate(prompts)
    ]
    return (sum(map(len, prompts)) - sum(shared)) / len(prompts)


def main():
    url = os.environ.get("EVERGLOT_VLLM_URL")
    names = ["vLLM", "transformers"] if url else ["transformers"]
    peers = {f"5-shot, {name}": kept(embedded_peer, name, unkeyed=[url]) for name in names}
    ours = {f"`{method}`": kept(embedded_method, method) for method in ("dail", "best")}
    fastest = min(each["seconds"] for each in peers.values())
    print_table(
        f"SmolLM2-360M, {SENTENCES} sentences",
        ["System", "Seconds", "Speed against the faster peer", "chrF++", "Uncached prompt tokens"],
        (
            [name, each["seconds"], fastest / each["seconds"], each["chrf"], each.get("uncached", "")]
            for name, each in (peers | ours).items()
        ),
    )


if __name__ == "__main__":
    main()
