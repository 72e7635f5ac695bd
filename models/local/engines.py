"""Two ways to run a causal network in batches: a fast one for plain attention, and a general one."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile, zip_longest
from typing import Any, Protocol

import torch
import transformers

from .attention import State, Step
from .beams import Passes, search
from .passes import SinglePasses, UnpaddedPasses
from .writing import Writing

_MAX_SEQUENCES = 64
_MAX_HELD_TOKENS = 16_384
_PASS_TOKENS = 512
_EXPECTED_TOKENS = 4
# A pass over fewer tokens than this waits for the weights, and takes hardly less time.
_FREE_TOKENS = 24
_PADDED_BATCH = 8


class Engine(Protocol):
    @property
    def passes(self) -> Passes: ...

    def write(self, writings: Sequence[Writing]) -> Iterator[Writing]:
        """Carry every writing to its end, and give each as it gets there."""

    def read(self, texts: Sequence[list[int]]) -> Iterator[torch.Tensor]:
        """For each text, the logits that predict every token but its first."""


def engine_for(network: Any) -> Engine:
    return UnpaddedEngine(network) if UnpaddedPasses.supports(network.config) else PaddedEngine(network)


def searched(passes: Passes, writings: Sequence[Writing]) -> Iterator[Writing]:
    """Each writing's best version by beam search."""
    prefix = _read(passes, State(), _shared_start([each.prompt[:-1] for each in writings]))
    waiting = deque(writings)
    while waiting:
        starts, sequences, held = [], 0, 0
        while waiting and sequences < _MAX_SEQUENCES and held < _MAX_HELD_TOKENS:
            writing = waiting.popleft()
            starts.append((writing, _read(passes, prefix.fork(), writing.prompt[:-1])))
            sequences += writing.request.beams
            held += writing.request.beams * len(writing.prompt)
        yield from search(passes, starts)


def _shared_start(texts: Sequence[list[int]]) -> list[int]:
    columns = zip(*texts, strict=False)
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]


def _read(passes: Passes, state: State, tokens: Sequence[int]) -> State:
    """Bring a state up to the end of these tokens."""
    while state.length < len(tokens):
        passes.run([Step(state, tokens[state.length : state.length + _PASS_TOKENS])])
    return state


class UnpaddedEngine:
    """Reads the prompts' common prefix once, and starts a new sequence as soon as one ends."""

    def __init__(self, network: Any) -> None:
        self.passes = UnpaddedPasses(network)
        self._last_prefix: tuple[list[int], State] = [], State()

    def _prefix(self, writings: Sequence[Writing]) -> State:
        """What the last call's prompts began with is not read again."""
        tokens, (earlier, state) = _shared_start([each.prompt[:-1] for each in writings]), self._last_prefix
        state = _read(
            self.passes, replace(state, length=len(_shared_start([tokens, earlier]))).fork(), tokens
        )
        if tokens:
            self._last_prefix = tokens, state
        return state

    def write(self, writings: Sequence[Writing]) -> Iterator[Writing]:
        prefix = self._prefix(writings)
        # The longest start first, so that none is left to finish alone.
        waiting = deque(sorted(writings, key=lambda writing: -writing.room))
        running: list[tuple[Writing, State]] = []
        while waiting or running:
            held = sum(_held(*each) for each in running)
            unread = sum(max(len(writing.prompt) - state.length, 0) for writing, state in running)
            while (
                waiting
                and len(running) < _MAX_SEQUENCES
                and held < _MAX_HELD_TOKENS
                and unread < _PASS_TOKENS
            ):
                running.append((waiting.popleft(), self.passes.branch(prefix)))
                held += _held(*running[-1])
                unread += len(running[-1][0].prompt) - prefix.length
            ahead = max(_EXPECTED_TOKENS, _FREE_TOKENS // len(running))
            steps = [_next_step(writing, state, ahead) for writing, state in running]
            for (writing, state), step, logits in zip(running, steps, self.passes.run(steps), strict=True):
                if state.length >= len(writing.prompt):
                    _take(writing, step, logits)
            yield from (writing for writing, _ in running if writing.done)
            running = [(writing, state) for writing, state in running if not writing.done]

    def read(self, texts: Sequence[list[int]]) -> Iterator[torch.Tensor]:
        steps: list[Step] = []
        for count, tokens in enumerate(texts, 1):
            steps.append(Step(State(), tokens[:-1], wanted=len(tokens) - 1))
            if count == len(texts) or sum(step.wanted for step in steps) >= _PASS_TOKENS:
                yield from self.passes.run(steps)
                steps = []


def _held(writing: Writing, state: State) -> int:
    return len(writing.prompt) - (state.base.length if state.base else 0)


def _next_step(writing: Writing, state: State, ahead: int) -> Step:
    """After the prompt come the tokens that the writing expects, which one pass checks all at once."""
    known = [*writing.prompt, *writing.tokens][state.length :]
    if len(known) > _PASS_TOKENS:
        return Step(state, known[:_PASS_TOKENS])
    expected = writing.expected(ahead)
    return Step(state, known + expected, wanted=len(expected) + 1)


def _take(writing: Writing, step: Step, logits: torch.Tensor) -> None:
    """Write on for as long as the expected tokens were right, and forget the rest (Leviathan et al. 2023)."""
    expected = step.tokens[len(step.tokens) - step.wanted + 1 :]
    for row, guess in zip_longest(logits, expected):
        if writing.write(row) != guess or writing.done:
            break
    step.state.length = len(writing.prompt) + len(writing.tokens) - 1


class PaddedEngine:
    """Leaves the cache to transformers, so it runs any architecture."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self.passes = SinglePasses(network)

    def write(self, writings: Sequence[Writing]) -> Iterator[Writing]:
        by_length = sorted(writings, key=lambda writing: len(writing.prompt))
        for start in range(0, len(by_length), _PADDED_BATCH):
            self._write_batch(batch := by_length[start : start + _PADDED_BATCH])
            yield from batch

    def _write_batch(self, batch: Sequence[Writing]) -> None:
        device = self._network.device
        width = len(batch[-1].prompt)

        def padded(rows: list[list[int]]) -> torch.Tensor:
            return torch.tensor([[0] * (width - len(row)) + row for row in rows], device=device)

        def choose(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            chosen = [
                0 if w.done else w.write(row) for w, row in zip(batch, logits.float().cpu(), strict=True)
            ]
            return torch.nn.functional.one_hot(torch.tensor(chosen, device=device), logits.shape[1]).float()

        def finished(*_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([writing.done for writing in batch], device=device)

        self._network.generate(
            input_ids=padded([writing.prompt for writing in batch]),
            attention_mask=padded([[1] * len(writing.prompt) for writing in batch]),
            max_new_tokens=max(writing.room for writing in batch),
            do_sample=False,
            repetition_penalty=1.0,
            pad_token_id=0,
            logits_processor=transformers.LogitsProcessorList([choose]),
            stopping_criteria=transformers.StoppingCriteriaList([finished]),
        )

    def read(self, texts: Sequence[list[int]]) -> Iterator[torch.Tensor]:
        for tokens in texts:
            inputs = torch.tensor([tokens[:-1]], device=self._network.device)
            yield self._network(inputs, use_cache=False).logits[0].float().cpu()
