"""Attention for sequences that are laid end to end in one row, each with its own memory."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention

_GROWTH = 64
_QUERY_BLOCK = 128


@dataclass
class State:
    """What the network remembers of one sequence."""

    length: int = 0
    layers: dict[int, torch.Tensor] = field(default_factory=dict)
    cache: Any = None
    """In place of `layers`, where transformers keeps the memory."""
    base: "State | None" = None
    """The start of the sequence, where that is shared with all the others of a pass. Only on a CPU."""

    @property
    def own_length(self) -> int:
        return self.length - (self.base.length if self.base else 0)

    def memory(self, layer: int) -> torch.Tensor:
        return self.layers[layer][..., : self.own_length, :]

    def fork(self) -> "State":
        # Cut to length, so that the first write moves the fork to memory of its own.
        return State(self.length, {i: self.memory(i) for i in self.layers}, deepcopy(self.cache), self.base)


@dataclass(frozen=True)
class Step:
    state: State
    tokens: Sequence[int]
    wanted: int = 1
    """How many of the last tokens need logits."""


Masks = Callable[[int, int, int], torch.Tensor]


def causal_masks(dtype: torch.dtype, device: torch.device) -> Masks:
    """For one pass, whose layers all ask for the same."""

    @cache
    def mask(count: int, length: int, group: int) -> torch.Tensor:
        """For the last `count` of so many tokens, each with `group` queries."""
        hidden = torch.full((count, length), -torch.inf, dtype=dtype, device=device).triu(length - count + 1)
        return hidden.repeat_interleave(group, 0)

    return mask


def attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    steps: Sequence[Step],
    masks: Masks,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Tensors are (1, heads, tokens, width)."""
    base, group = steps[0].state.base, query.shape[1] // key.shape[1]
    # Heads that share keys pose as further queries of one head, so the keys are read once.
    queries = torch.unflatten(query, 1, (-1, group)).transpose(2, 3).flatten(2, 3)
    attention, parts, start = _with_log_weights if base else _alone, [], 0
    news = torch.split(torch.stack([key, value]), [len(step.tokens) for step in steps], 3)
    for step, new in zip(steps, news, strict=True):
        memory, before = _remember(step.state, module.layer_idx, new), step.state.own_length
        # In blocks, so that early tokens do not pay for the keys of later ones that they cannot see.
        for done in range(0, len(step.tokens), _QUERY_BLOCK):
            count = min(_QUERY_BLOCK, len(step.tokens) - done)
            block, seen = queries[:, :, start : (start := start + count * group)], before + done + count
            mask = masks(count, seen, group) if count > 1 else None
            parts.append(attention(block, *memory[..., :seen, :], attn_mask=mask, scale=scaling))
    output, *log_weights = (torch.cat(column, 2) for column in zip(*parts, strict=True))
    if base:
        # All sequences attend to their shared start at once (Juravsky et al. 2024).
        shared, shared_log_weights = attention(queries, *base.memory(module.layer_idx), scale=scaling)
        own_share = (log_weights[0] - shared_log_weights).sigmoid()[..., None]
        output = shared.float().lerp(output.float(), own_share).to(query.dtype)
    return torch.unflatten(output, 2, (-1, group)).transpose(1, 2).flatten(2, 3), None


def _alone(*tensors: Any, **options: Any) -> tuple[torch.Tensor, ...]:
    return (scaled_dot_product_attention(*tensors, **options),)


def _with_log_weights(*tensors: Any, **options: Any) -> tuple[torch.Tensor, ...]:
    """Also the log of each softmax's denominator, by which attention over two sets of keys is joined."""
    return tuple(torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(*tensors, **options))


def _remember(state: State, layer: int, new: torch.Tensor) -> torch.Tensor:
    """Append keys and values, stacked as (2, 1, heads, tokens, width), and return the whole memory."""
    start = state.own_length
    end, memory = start + new.shape[3], state.layers.get(layer)
    if memory is None or memory.shape[3] < end:
        grown = new.new_empty(*new.shape[:3], end + max(_GROWTH, end // 8), new.shape[4])
        if memory is not None:
            grown[..., :start, :] = memory[..., :start, :]
        memory = state.layers[layer] = grown
    memory[..., start:end, :] = new
    return memory
