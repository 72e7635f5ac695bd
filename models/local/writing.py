"""One reply as it is being written: which token comes next, and when to stop."""

from collections.abc import Collection
from copy import copy
from typing import Any

import torch

from ...core.chat import Reply, Request, Usage
from .anchoring import AnchorBias

_CHARACTERS_A_TOKEN = 4


class Writing:
    def __init__(
        self, request: Request, prompt: list[int], room: int, tokenizer: Any, stops: Collection[int]
    ):
        self.prompt = prompt
        self.tokens: list[int] = []
        self.done = False
        self.cut_off = False
        # No script needs more tokens than UTF-8 needs bytes.
        self.room = min(room, 4 * request.max_characters)
        self.fits = room >= request.max_characters // _CHARACTERS_A_TOKEN + 1
        self.request = request
        self._tokenizer = tokenizer
        self._stops = stops
        self._text = ""
        self._random = torch.Generator().manual_seed(request.seed)
        self._bias = AnchorBias(request.anchor, tokenizer, stops) if request.anchor else None

    def write(self, logits: torch.Tensor) -> int:
        """Choose the next token from the network's logits."""
        logits = self.biased(logits)
        if self.request.temperature:
            chances = (logits / self.request.temperature).softmax(-1)
            token = int(torch.multinomial(chances, 1, generator=self._random))
        else:
            token = int(logits.argmax())
        self.append(token)
        return token

    def expected(self, most: int) -> list[int]:
        """The tokens that are likely to come next."""
        return self._bias.expected(min(most, self.room - len(self.tokens) - 1)) if self._bias else []

    def biased(self, logits: torch.Tensor) -> torch.Tensor:
        return self._bias.apply(logits) if self._bias else logits

    def fork(self) -> "Writing":
        twin = copy(self)
        twin.tokens, twin._bias = list(self.tokens), self._bias and self._bias.fork()
        return twin

    def append(self, token: int) -> None:
        self.tokens.append(token)
        if token in self._stops:
            self.done = True
            return
        if self._bias:
            self._bias.advance(token)
        self._text = self._tokenizer.decode(self.tokens, skip_special_tokens=True)
        has_stop = any(stop in self._text.lstrip() for stop in self.request.stop)
        if has_stop or (self.request.single_line and _has_answer_line(self._text)):
            self.done = True
        elif len(self._text) > self.request.max_characters or len(self.tokens) >= self.room:
            self.done = self.cut_off = True

    def reply(self) -> Reply:
        return Reply(self._text, Usage(1, len(self.prompt), len(self.tokens)), self.cut_off)


def _has_answer_line(text: str) -> bool:
    """Whether a line has ended that is neither a lead-in, a code fence nor a thought."""
    if "<think>" in text and "</think>" not in text:
        return False
    lines = [line.strip() for line in text.rpartition("</think>")[2].split("\n")[:-1]]
    return any(line and not line.endswith(":") and not line.startswith("```") for line in lines)
