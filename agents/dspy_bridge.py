"""What joins DSPy to Everglot's models and prompts."""

from collections.abc import Callable
from itertools import count
from typing import Any

import dspy
from dspy import lm15

from ..core.chat import Message, Request
from ..core.errors import ModelUnavailableError
from ..models import Completer

_CHARACTERS_A_TOKEN = 4
_DEFAULT_TOKENS = 1000

Answer = Callable[[], dict[str, Any]]
"""Works out a predictor's output fields."""


class Shared:
    """Optimizers deep-copy a module for each candidate. Models and stores must be shared, not copied."""

    def __deepcopy__(self, memo: object) -> "Shared":
        return self


class _Engine(Shared):
    def __init__(self, model: Completer) -> None:
        self._model = model
        self._seeds = count()

    def complete(self, request: Any) -> Any:
        messages = [Message("system", _text(request.system))] if request.system else []
        messages += [Message(message.role, _text(message.parts)) for message in request.messages]
        room = _CHARACTERS_A_TOKEN * (request.config.max_tokens or _DEFAULT_TOKENS)
        temperature = request.config.temperature or 0
        seed = next(self._seeds) if temperature else 0
        (reply,) = self._model.complete([Request(tuple(messages), room, temperature=temperature, seed=seed)])
        if reply.error:
            raise ModelUnavailableError(reply.error)
        spent = reply.usage
        return lm15.Response(
            id=None,
            model=self._model.name,
            message=lm15.Message.assistant([lm15.TextPart(reply.text)]),
            finish_reason="length" if reply.cut_off else "stop",
            usage=lm15.Usage(
                input_tokens=spent.prompt_tokens,
                output_tokens=spent.completion_tokens,
                total_tokens=spent.tokens,
            ),
        )


def _text(parts: Any) -> str:
    return parts if isinstance(parts, str) else "".join(getattr(part, "text", "") for part in parts)


def as_dspy_lm(model: Completer) -> Any:
    # DSPy's cache ignores `api_base`, so another server with the same model name would get old answers.
    return dspy.LM(f"everglot/{model.name}", engine=_Engine(model), cache=False, num_retries=0)


class _OwnPrompts(dspy.Adapter):  # type: ignore[misc]
    """Stands in for DSPy's field markers, which small models cannot follow."""

    def __init__(self, answer: Answer) -> None:
        super().__init__()
        self._answer = answer

    def __call__(
        self, lm: Any, lm_kwargs: Any, signature: Any, demos: Any, inputs: Any
    ) -> list[dict[str, Any]]:
        return [self._answer()]


def predict_with(predictor: Any, model: Completer, answer: Answer, **inputs: Any) -> Any:
    """Call a DSPy predictor, so that optimizers trace it, with `answer` doing the work."""
    with dspy.context(adapter=_OwnPrompts(answer)):
        return predictor(lm=as_dspy_lm(model), **inputs)
