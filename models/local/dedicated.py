"""A dedicated MT model (NLLB, Marian, T5) run in process."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
import transformers

from ...core.errors import ModelError
from ...core.languages import LanguagePair
from ..base import LOCAL_PREFIX
from .weights import fetch, load_network

_BATCH = 16
_lock = threading.Lock()


def is_dedicated(name: str) -> bool:
    config = fetch(transformers.AutoConfig.from_pretrained, name.removeprefix(LOCAL_PREFIX))
    return bool(config.is_encoder_decoder)


def translate(name: str, sources: Sequence[str], languages: LanguagePair) -> list[str]:
    outputs: list[str] = []
    with _lock, torch.inference_mode():
        tokenizer, network = _load(name.removeprefix(LOCAL_PREFIX))
        lead, options = _direction_marks(name, tokenizer, network.config.model_type, languages)
        for start in range(0, len(sources), _BATCH):
            texts = [lead + source for source in sources[start : start + _BATCH]]
            inputs = tokenizer(texts, return_tensors="pt", padding=True, truncation=True).to(network.device)
            room = 3 * inputs["input_ids"].shape[1] + 10
            tokens = network.generate(**inputs, max_length=room, num_beams=1, do_sample=False, **options)
            outputs += tokenizer.batch_decode(tokens, skip_special_tokens=True)
    return [output.strip() for output in outputs]


def _direction_marks(
    name: str, tokenizer: Any, family: str, languages: LanguagePair
) -> tuple[str, dict[str, int]]:
    """How this family is told the direction: words before the text, or a forced first token."""
    source, target = languages.source, languages.target
    if family in ("t5", "mt5"):
        return f"translate {source.name} to {target.name}: ", {}
    if family == "marian":
        marks = [mark for mark in tokenizer.supported_language_codes if target.matches(mark.strip("<>"))]
        return (f"{marks[0]} " if marks else ""), {}
    for language in (source, target):
        if tokenizer.convert_tokens_to_ids(language.code) in (None, tokenizer.unk_token_id):
            raise ModelError(f"The draft model {name!r} does not know {language.code}.")
    tokenizer.src_lang = source.code
    return "", {"forced_bos_token_id": tokenizer.convert_tokens_to_ids(target.code)}


@lru_cache(maxsize=2)
def _load(path: str) -> tuple[Any, Any]:
    tokenizer = fetch(transformers.AutoTokenizer.from_pretrained, path)
    return tokenizer, load_network(transformers.AutoModelForSeq2SeqLM, path)
