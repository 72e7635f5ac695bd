"""Beam search: several versions of each reply, of which the likeliest by mean log-probability is kept."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import torch

from .attention import State, Step
from .writing import Writing


class Passes(Protocol):
    def run(self, steps: Sequence[Step]) -> list[torch.Tensor]: ...


@dataclass(frozen=True)
class _Version:
    writing: Writing
    state: State
    log_probability: float = 0.0

    @property
    def merit(self) -> tuple[bool, float]:
        return not self.writing.cut_off, self.log_probability / len(self.writing.tokens)


def search(passes: Passes, starts: Sequence[tuple[Writing, State]]) -> list[Writing]:
    """Each state has read all but the last token of its prompt. A version that ends keeps its place."""
    beams = [[_Version(writing, state)] for writing, state in starts]
    while live := [version for beam in beams for version in beam if not version.writing.done]:
        steps = [Step(each.state, (each.writing.tokens or each.writing.prompt)[-1:]) for each in live]
        logits = iter(passes.run(steps))
        for beam in beams:
            going = [(version, next(logits)[0]) for version in beam if not version.writing.done]
            ended = [version for version in beam if version.writing.done]
            beam[:] = ended + _extended(going, beam[0].writing.request.beams - len(ended))
    return [max(beam, key=lambda version: version.merit).writing for beam in beams]


def _extended(going: Sequence[tuple[_Version, torch.Tensor]], width: int) -> list[_Version]:
    candidates = []
    for place, (version, logits) in enumerate(going):
        values, tokens = version.writing.biased(logits).log_softmax(-1).topk(width)
        candidates += [
            (version.log_probability + value, place, token)
            for value, token in zip(values.tolist(), tokens.tolist(), strict=True)
        ]
    versions, continued = [], set()
    for log_probability, place, token in heapq.nlargest(width, candidates):
        parent = going[place][0]
        writing = parent.writing.fork()
        writing.append(token)
        # A fork costs a copy of the state, so the first child takes the parent's own.
        versions.append(
            _Version(writing, parent.state.fork() if place in continued else parent.state, log_probability)
        )
        continued.add(place)
    return versions
