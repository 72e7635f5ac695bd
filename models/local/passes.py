"""One pass of a network over the new tokens of many sequences."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import torch
import transformers
from torch.nn.functional import scaled_dot_product_attention

from .weights import pack_linear_layers

_PLAIN_ATTENTION = {"llama", "qwen2", "qwen3"}
_ATTENTION_NAME = "everglot_unpadded"
_GROWTH = 64
_QUERY_BLOCK = 128


@dataclass
class State:
    """What the network remembers of one sequence."""

    length: int = 0
    layers: dict[int, torch.Tensor] = field(default_factory=dict)
    cache: Any = None
    """In place of `layers`, where transformers keeps the memory."""

    def fork(self) -> "State":
        # Cut to length, so that the first write moves the fork to memory of its own.
        layers = {i: memory[..., : self.length, :] for i, memory in self.layers.items()}
        return State(self.length, layers, deepcopy(self.cache))


@dataclass(frozen=True)
class Step:
    state: State
    tokens: Sequence[int]
    wanted: int = 1
    """How many of the last tokens need logits."""


class SinglePasses:
    """One sequence at a time, for any architecture."""

    def __init__(self, network: Any) -> None:
        self._network = network

    def run(self, steps: Sequence[Step]) -> list[torch.Tensor]:
        logits = []
        for step in steps:
            tokens = torch.tensor([step.tokens], device=self._network.device)
            output = self._network(tokens, cache=step.state.cache, use_cache=True)
            step.state.cache = output.cache
            step.state.length += len(step.tokens)
            logits.append(output.logits[0, -step.wanted :].float().cpu())
        return logits


class UnpaddedPasses:
    """Lays the sequences end to end in one row, so that no work goes on padding or finished sequences."""

    def __init__(self, network: Any) -> None:
        self._network = network
        transformers.AttentionInterface.register(_ATTENTION_NAME, _attend)
        network.set_attn_implementation(_ATTENTION_NAME)
        pack_linear_layers(network)

    @staticmethod
    def supports(config: Any) -> bool:
        return config.model_type in _PLAIN_ATTENTION and not getattr(config, "use_sliding_window", False)

    def run(self, steps: Sequence[Step]) -> list[torch.Tensor]:
        """Each step's logits, as (wanted, vocabulary)."""
        tokens: list[int] = []
        positions: list[int] = []
        wanted: list[int] = []
        for step in steps:
            tokens += step.tokens
            positions += range(step.state.length, step.state.length + len(step.tokens))
            wanted += range(len(tokens) - step.wanted, len(tokens))
        device = self._network.device
        logits = self._network(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([positions], device=device),
            logits_to_keep=torch.tensor(wanted, device=device),
            use_cache=False,
            steps=steps,
        ).logits[0]
        for step in steps:
            step.state.length += len(step.tokens)
        return list(logits.float().cpu().split([step.wanted for step in steps]))


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    steps: Sequence[Step],
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Attention within each sequence. Tensors are (1, heads, tokens, width)."""
    sizes = [len(step.tokens) for step in steps]
    outputs = []
    for step, queries, new in zip(
        steps, torch.split(query, sizes, 2), torch.split(torch.stack([key, value]), sizes, 3), strict=True
    ):
        keys, values = _remember(step.state, module.layer_idx, new)
        seen = step.state.length
        # In blocks, so that early tokens do not pay for the keys of later ones that they cannot see.
        for block in torch.split(queries, _QUERY_BLOCK, 2):
            seen += block.shape[2]
            outputs.append(_causal_attention(block, keys[:, :, :seen], values[:, :, :seen], scaling))
    return torch.cat(outputs, 1), None


def _causal_attention(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, scale: float
) -> torch.Tensor:
    """For queries that belong to the last of the keys."""
    count, length = queries.shape[2], keys.shape[2]
    # Heads that share keys pose as further queries of one head, so the keys are read once.
    grouped = queries.reshape(1, keys.shape[1], -1, queries.shape[3])
    mask = None
    if count > 1:
        mask = (
            queries.new_ones(count, length, dtype=torch.bool)
            .tril(length - count)
            .repeat(grouped.shape[2] // count, 1)
        )
    output = scaled_dot_product_attention(grouped, keys, values, mask, scale=scale)
    return output.reshape(queries.shape).transpose(1, 2)


def _remember(state: State, layer: int, new: torch.Tensor) -> torch.Tensor:
    """Append keys and values, stacked as (2, 1, heads, tokens, width), and return all so far."""
    end = state.length + new.shape[3]
    memory = state.layers.get(layer)
    if memory is None or memory.shape[3] < end:
        grown = new.new_empty(*new.shape[:3], end + max(_GROWTH, end // 8), new.shape[4])
        if memory is not None:
            grown[..., : state.length, :] = memory[..., : state.length, :]
        memory = state.layers[layer] = grown
    memory[..., state.length : end, :] = new
    return memory[..., :end, :]
