"""Holding a reply near a draft.

Left alone, a small model drifts from a draft into fluent invention. A bonus on the draft's tokens lets it
depart only where it is sure, which is where it knows the language.
"""

from collections.abc import Collection
from typing import Any

import torch

from ...core.chat import Anchor

# Bonuses, as shares of the anchor's strength.
NEARBY = 0.75
ALTERNATIVE = 0.5
# How many words ahead and behind count as nearby.
AHEAD = 5
BEHIND = 8


class AnchorBias:
    def __init__(self, anchor: Anchor, tokenizer: Any, stops: Collection[int]) -> None:
        def encode(text: str) -> list[int]:
            return list(tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

        self._strength = anchor.strength
        self._stops = list(stops)
        self._draft = encode(anchor.text)
        self._pieces = [tokenizer.decode([token]) for token in self._draft]
        self._starts = [
            i for i, piece in enumerate(self._pieces) if i == 0 or piece[:1] == " " or _is_mark(piece)
        ]
        self._unused = [True] * len(self._draft)
        self._next = 0
        self._on_draft = True
        self._alternatives = [encode(f" {text}") for text in anchor.alternatives]
        self._begun: list[list[int]] = []

    def apply(self, logits: torch.Tensor) -> torch.Tensor:
        shares = {rest[0]: ALTERNATIVE for rest in self._alternatives}
        shares |= {self._draft[position]: NEARBY for position in self._nearby()}
        shares |= {rest[0]: NEARBY for rest in self._begun}
        left = sum(self._unused[start] for start in self._starts if start >= self._next)
        if self._next < len(self._draft) and self._on_draft:
            shares[self._draft[self._next]] = 1
        shares |= dict.fromkeys(self._stops, 1 if self._next >= len(self._draft) else -1 if left > 2 else 0)
        biased = logits.clone()
        biased[list(shares)] += self._strength * torch.tensor(list(shares.values()))
        return biased

    def advance(self, token: int) -> None:
        self._begun = [
            rest[1:] for rest in (*self._begun, *self._alternatives) if rest[0] == token and rest[1:]
        ]
        places = [self._next] * (self._next < len(self._draft)) + self._nearby()
        place = next((position for position in places if self._draft[position] == token), None)
        self._on_draft = place is not None
        if place is not None:
            self._unused[place] = False
            self._next = place + 1
            while self._next < len(self._draft) and not self._unused[self._next]:
                self._next += 1

    def _nearby(self) -> list[int]:
        """Where unused words start around the present place, the nearest first."""
        ahead = [start for start in self._starts if start >= self._next and self._unused[start]][:AHEAD]
        behind = [start for start in self._starts if start < self._next][-BEHIND:]
        return sorted(
            [*ahead, *(start for start in behind if self._unused[start])],
            key=lambda start: abs(start - self._next),
        )


def _is_mark(piece: str) -> bool:
    return piece.isascii() and not piece[:1].isalnum()
