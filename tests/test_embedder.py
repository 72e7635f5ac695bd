"""The real embedder, in its own process."""

import os
import signal
import threading

import numpy as np
import pytest

from everglot import ModelError
from everglot.core.errors import ModelUnavailableError
from everglot.models import embedder
from everglot.models.embedder import embed
from everglot.sdk.settings import DEFAULT_EMBEDDER


def test_its_vectors_are_those_of_plain_float32_and_do_not_depend_on_the_batch(unseen):
    from sentence_transformers import SentenceTransformer

    texts = [*(text for pair in unseen[:15] for text in pair), "", "word " * 500]
    plain = SentenceTransformer(DEFAULT_EMBEDDER).encode(texts, normalize_embeddings=True)
    together = embed(DEFAULT_EMBEDDER, texts)
    assert (together * plain).sum(1).min() > 0.999
    alone = np.concatenate([embed(DEFAULT_EMBEDDER, [text]) for text in texts])
    assert np.abs(alone - together).max() < 1e-5


def test_a_model_that_cannot_be_loaded_is_named():
    with pytest.raises(ModelError, match="Cannot load the model '/no/such/folder'"):
        embed("/no/such/folder", ["Mandi."])


def test_a_process_that_is_killed_at_work_is_reported_and_replaced():
    before = embed(DEFAULT_EMBEDDER, ["Mandi."])
    process = embedder._workers[os.getpid()]._process
    process.send_signal(signal.SIGSTOP)
    threading.Timer(1, process.kill).start()
    with pytest.raises(ModelUnavailableError, match="stopped"):
        embed(DEFAULT_EMBEDDER, ["Mandi."])
    assert (embed(DEFAULT_EMBEDDER, ["Mandi."]) == before).all()


def test_a_run_embeds_each_batch_once_and_ahead_and_nothing_that_is_remembered(
    make_project, pool, unseen, monkeypatch
):
    project, asked = make_project(pool[:30]), []
    project.reindex()
    monkeypatch.setattr(embedder, "embed", lambda name, texts: asked.append(texts) or embed(name, texts))
    sources = [source for source, _ in unseen[:40]]
    stream = project.stream([*sources, pool[0][0]])
    next(stream)
    project.workspace.embedder(sources[32:])
    assert asked == [sources[:32], sources[32:]]
    assert len(list(stream)) == 40
    assert len(asked) == 2
