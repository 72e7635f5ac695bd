"""Sentence embeddings."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .base import LOCAL_PREFIX

# A tokenizer cannot serve two threads at once.
_lock = threading.Lock()


def embed(name: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """Unit vectors, one row a text."""
    # E5 models were trained with this prefix, and retrieve much worse without it.
    prompt = "query: " if "e5-" in name.lower() else None
    with _lock:
        vectors = _load(name).encode(
            list(texts), prompt=prompt, normalize_embeddings=True, show_progress_bar=False
        )
    return np.asarray(vectors, dtype=np.float32)


@lru_cache(maxsize=2)
def _load(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    from .local.weights import fetch, pack_linear_layers

    model = fetch(SentenceTransformer, name.removeprefix(LOCAL_PREFIX))
    if model[0].auto_model.config.model_type in ("bert", "xlm-roberta"):
        pack_linear_layers(model)
    return model
