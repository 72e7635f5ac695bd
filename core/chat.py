"""What is sent to a model, and what comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Role = Literal["system", "user", "assistant"]


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    content: str


def as_text(messages: Sequence[Message]) -> str:
    """A conversation as one text to continue: each answer follows its question, then a blank line."""
    return "".join(
        (" " if message.role == "assistant" else "\n\n") + message.content for message in messages
    ).lstrip()


@dataclass(frozen=True, slots=True)
class Anchor:
    """A text that the reply should stay near. Only embedded models, whose logits we hold, can obey it."""

    text: str
    strength: float
    """The bonus, in logits, for its next token."""
    latitude: float = 0.0
    """The share of that bonus for its other words and the `alternatives`."""
    alternatives: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    max_characters: int
    """Characters, not tokens: what a text costs in tokens varies sixfold with the script and the model."""
    single_line: bool = False
    """The model may be stopped once it has written a line of answer."""
    temperature: float = 0.0
    seed: int = 0
    anchor: Anchor | None = None
    completion: bool = False
    """The model continues `as_text(messages)`, with no chat template."""
    stop: tuple[str, ...] = ()
    """A model that continues a text may be stopped once it has written one of these."""
    beams: int = 1


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0.0
    """In US dollars. A model whose price is not known counts as free."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            self.cost + other.cost,
        )

    def __sub__(self, other: "Usage") -> "Usage":
        return self + Usage(-other.calls, -other.prompt_tokens, -other.completion_tokens, -other.cost)

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    usage: Usage = Usage()
    cut_off: bool = False
    error: str | None = None
    """Why there is no reply. It says nothing about the model's skill, so it is never a bad case."""
    overflow: bool = False
    """The error is that the prompt does not fit the model's context."""
    refused: bool = False
    """The provider or the model declined, and said so in a field of its own. There is no text."""
