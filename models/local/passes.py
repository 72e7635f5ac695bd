"""One pass of a network over the new tokens of many sequences."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from .attention import State, Step, attend, causal_masks
from .weights import pack_linear_layers

_PLAIN_ATTENTION = {"llama", "qwen2", "qwen3"}
_ATTENTION_NAME = "everglot_unpadded"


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
        transformers.AttentionInterface.register(_ATTENTION_NAME, attend)
        network.set_attn_implementation(_ATTENTION_NAME)
        pack_linear_layers(network)

    @staticmethod
    def supports(config: Any) -> bool:
        return config.model_type in _PLAIN_ATTENTION and not getattr(config, "use_sliding_window", False)

    def branch(self, start: State) -> State:
        """One of many sequences that go on from `start`, and that then share their passes with no others."""
        can_share = start.length and self._network.device.type == "cpu"
        return State(start.length, base=start) if can_share else start.fork()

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
            masks=causal_masks(self._network.dtype, device),
        ).logits[0]
        for step in steps:
            step.state.length += len(step.tokens)
        return list(logits.float().cpu().split([step.wanted for step in steps]))
