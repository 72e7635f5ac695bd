"""A sentence-transformers model, run so that a text's vector does not depend on the texts beside it."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import groupby, islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from sentence_transformers.util import batch_to_device

from ..base import LOCAL_PREFIX
from .weights import fetch, has_bfloat16, pack_linear_layers

_BATCH_TOKENS = 512
_PADDING_STEP = 4
_PROBES = ("Bundì a ducj, cemût stâso?", "The train leaves at 7:45, so do not be late.", "यह किताब नई है।")
_LEAST_COSINE = 0.999
# One batch a core, each on one thread: threads that share a batch wait for whichever has lost its core.
_threads = ThreadPoolExecutor(torch.get_num_threads(), initializer=torch.set_num_threads, initargs=(1,))


class Encoder:
    def __init__(self, name: str) -> None:
        self._model = model = fetch(SentenceTransformer, name.removeprefix(LOCAL_PREFIX)).eval()
        # E5 models were trained with this prefix, and retrieve much worse without it.
        self._prompt = "query: " if "e5-" in name.lower() else model.prompts.get(model.default_prompt_name)
        self._step = math.gcd(_PADDING_STEP, model.max_seq_length)

    def pack(self, dtype: torch.dtype | None) -> None:
        network = self._model[0].auto_model
        if network.device.type == "cpu" and network.config.model_type in ("bert", "xlm-roberta"):
            pack_linear_layers(network.to(dtype=dtype))
            if dtype:
                # On sentences in bfloat16, the fused kernel is the slower one.
                network.set_attn_implementation("eager")

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors. A text is padded by its own length alone, and shares a batch with those as long."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        lengths = (self._features(texts)["attention_mask"].sum(1) / self._step).ceil().tolist()
        order = sorted(range(len(texts)), key=lambda row: -lengths[row])
        running = []
        for steps, rows in groupby(order, lengths.__getitem__):
            while batch := [
                texts[row] for row in islice(rows, math.ceil(_BATCH_TOKENS / (steps * self._step)))
            ]:
                running.append(_threads.submit(self._vectors, self._features(batch)))
        vectors: NDArray[np.float32] = np.concatenate([each.result() for each in running])[np.argsort(order)]
        return vectors

    def _features(self, texts: Sequence[str]) -> Any:
        padding = {"text": {"pad_to_multiple_of": self._step}}
        return self._model.preprocess(list(texts), prompt=self._prompt, processing_kwargs=padding)

    def _vectors(self, features: Any) -> Any:
        with torch.inference_mode():
            found = self._model(batch_to_device(features, self._model.device))["sentence_embedding"]
            return torch.nn.functional.normalize(found.float()).cpu().numpy()


@lru_cache(maxsize=2)
def encoder(name: str) -> Encoder:
    """In bfloat16 where the CPU has that, if it gives the vectors that float32 gives."""
    loaded = Encoder(name)
    if has_bfloat16(torch.device("cpu")):
        exact = loaded(_PROBES)
        loaded.pack(torch.bfloat16)
        if (loaded(_PROBES) * exact).sum(1).min() >= _LEAST_COSINE:
            return loaded
        loaded = Encoder(name)
    loaded.pack(None)
    return loaded
