"""A causal language model run in process."""

import re
import threading
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import torch
import transformers

from ...core.chat import Message, Reply, Request, Usage, as_text
from ...core.errors import ModelError
from ..base import LOCAL_PREFIX, SCORING_LEAD, OnReplies
from .engines import Engine, engine_for, searched
from .weights import fetch, load_network
from .writing import Writing

_MAX_SCORED_TOKENS = 1024
_SLOT = re.compile("\0(\\d+)\0")


class LocalModel:
    can_score = True

    def __init__(self, name: str) -> None:
        self.name = name
        self._path = name.removeprefix(LOCAL_PREFIX)
        self._lock = threading.RLock()
        self._config = fetch(transformers.AutoConfig.from_pretrained, self._path)
        if (
            type(self._config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
            or self._config.is_encoder_decoder
        ):
            raise ModelError(
                f"{name!r} is not a causal language model; a dedicated MT model goes in `draft_model`."
            )
        self._tokenizer: Any = fetch(transformers.AutoTokenizer.from_pretrained, self._path)
        self._context: int = getattr(self._config.get_text_config(), "max_position_embeddings", 8192)

    @property
    def parameters(self) -> int:
        with torch.device("meta"):
            outline = transformers.AutoModelForCausalLM.from_config(self._config)
        return int(outline.num_parameters())

    @cached_property
    def _network(self) -> Any:
        return load_network(transformers.AutoModelForCausalLM, self._path)

    @cached_property
    def _engine(self) -> Engine:
        return engine_for(self._network)

    @cached_property
    def _stops(self) -> frozenset[int]:
        declared = self._network.generation_config.eos_token_id
        stops = [self._tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])]
        return frozenset(stop for stop in stops if stop is not None)

    def complete(self, requests: Sequence[Request], on_replies: OnReplies | None = None) -> list[Reply]:
        too_long = Reply(
            error=f"The prompt does not fit the {self._context} tokens of {self.name}.", overflow=True
        )
        replies = [too_long] * len(requests)
        with self._lock, torch.inference_mode():
            positions = {writing: i for i, writing in enumerate(map(self._start, requests)) if writing.fits}
            greedy = [each for each in positions if each.request.beams == 1]
            wide = [each for each in positions if each.request.beams > 1]
            written = ((each, each) for each in self._engine.write(greedy))
            for asked, best in chain(written, zip(wide, searched(self._engine.passes, wide), strict=True)):
                replies[positions[asked]] = reply = best.reply()
                if on_replies:
                    on_replies({positions[asked]: reply})
        return replies

    def most_usage(self, request: Request) -> Usage:
        with self._lock:
            return Usage(1, len(self._prompt(request)), request.max_characters)

    def price(self, usage: Usage) -> float:
        return 0.0

    def perplexities(self, texts: Sequence[str]) -> list[float]:
        limit = min(self._context, _MAX_SCORED_TOKENS)
        with self._lock, torch.inference_mode():
            encoded = [
                self._encode_text(SCORING_LEAD + (text.strip() or "."), start=True)[:limit] for text in texts
            ]
            return [
                float(torch.nn.functional.cross_entropy(logits, torch.tensor(tokens[1:])).exp())
                for tokens, logits in zip(encoded, self._engine.read(encoded), strict=True)
            ]

    def _start(self, request: Request) -> Writing:
        prompt = self._prompt(request)
        return Writing(request, prompt, self._context - len(prompt), self._tokenizer, self._stops)

    def _prompt(self, request: Request) -> list[int]:
        """A base model has no chat template, so it continues the conversation as text."""
        if request.completion or not self._tokenizer.chat_template:
            return self._encode_text(as_text(request.messages), start=True)
        return self.encode_chat(request.messages)

    def encode_chat(self, messages: Sequence[Message]) -> list[int]:
        """The prompt's tokens. A message that spells a control token stays text, and cannot end its turn."""
        contents = [message.content for message in messages]
        specials = [token.content for token in self._tokenizer.added_tokens_decoder.values() if token.special]
        if not any(special in content for content in contents for special in specials):
            return self._encode_template(self._render(messages))
        frame = self._render([Message(message.role, f"\0{i}\0") for i, message in enumerate(messages)])
        tokens: list[int] = []
        for i, piece in enumerate(_SLOT.split(frame)):
            tokens += self._encode_text(contents[int(piece)]) if i % 2 else self._encode_template(piece)
        return tokens

    def _render(self, messages: Sequence[Message]) -> str:
        turns = [{"role": message.role, "content": message.content} for message in messages]
        return str(
            self._tokenizer.apply_chat_template(
                turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )

    def _encode_template(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _encode_text(self, text: str, start: bool = False) -> list[int]:
        return list(
            self._tokenizer.encode(text, add_special_tokens=start, split_special_tokens=True, verbose=False)
        )
