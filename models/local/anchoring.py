"""Holding a reply near a draft.

Left alone, a small model drifts from a draft into fluent invention. A bonus on the logits of the draft's
words, and of the lexicon's other candidates, lets it depart from them only where it is sure.
"""

from collections.abc import Collection
from copy import copy
from itertools import takewhile
from typing import Any

import torch

from ...core.chat import Anchor

# How many of the draft's words, around the present place, the reply may jump to.
_AHEAD = 5
_BEHIND = 8
_WORDS_LEFT_AT_THE_END = 2


class AnchorBias:
    def __init__(self, anchor: Anchor, tokenizer: Any, stops: Collection[int]) -> None:
        texts = [anchor.text, *(f" {text}" for text in anchor.alternatives)]
        encoded: list[list[int]] = tokenizer(
            texts, add_special_tokens=False, split_special_tokens=True
        ).input_ids
        self._draft, *self._alternatives = encoded
        self._anchor = anchor
        self._stops = list(stops)
        self._starts = [
            i for i, token in enumerate(self._draft) if i == 0 or _opens(tokenizer.decode([token]))
        ]
        self._unused = [True] * len(self._draft)
        self._next = 0
        self._on_draft = True
        self._begun: list[list[int]] = []

    def fork(self) -> "AnchorBias":
        twin = copy(self)
        twin._unused = list(self._unused)
        return twin

    def apply(self, logits: torch.Tensor) -> torch.Tensor:
        plausible = [rest[0] for rest in (*self._alternatives, *self._begun)]
        plausible += [self._draft[place] for place in self._nearby()]
        shares = dict.fromkeys(plausible, self._anchor.latitude)
        at_end = self._next >= len(self._draft)
        if self._on_draft and not at_end:
            shares[self._draft[self._next]] = 1
        too_early = len(self._ahead()) > _WORDS_LEFT_AT_THE_END
        shares |= dict.fromkeys(self._stops, 1 if at_end else -1 if too_early else 0)
        biased = logits.clone()
        biased[list(shares)] += self._anchor.strength * torch.tensor(list(shares.values()))
        return biased

    def advance(self, token: int) -> None:
        """Follow the reply through the draft."""
        self._begun = [
            rest[1:] for rest in (*self._begun, *self._alternatives) if rest[0] == token and rest[1:]
        ]
        places = [self._next] * (self._next < len(self._draft)) + self._nearby()
        place = next((place for place in places if self._draft[place] == token), None)
        self._on_draft = place is not None
        if place is not None:
            self._unused[place] = False
            self._next = place + 1
            while self._next < len(self._draft) and not self._unused[self._next]:
                self._next += 1

    def expected(self, most: int) -> list[int]:
        """The draft's next tokens, while the reply is following it."""
        places = range(self._next, min(self._next + most * self._on_draft, len(self._draft)))
        return [self._draft[place] for place in takewhile(self._unused.__getitem__, places)]

    def _ahead(self) -> list[int]:
        return [start for start in self._starts if start >= self._next and self._unused[start]][:_AHEAD]

    def _nearby(self) -> list[int]:
        """Where unused words start around the present place, the nearest first."""
        behind = [start for start in self._starts if start < self._next][-_BEHIND:]
        unused = [*self._ahead(), *(start for start in behind if self._unused[start])]
        return sorted(unused, key=lambda start: abs(start - self._next))


def _opens(piece: str) -> bool:
    """Whether a token starts a word or is a mark, rather than carrying a word on."""
    return piece[:1].isascii() and not piece[:1].isalnum()
