"""A model behind a server or an API, reached through LiteLLM."""

import math
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from statistics import fmean
from typing import Any, TypeVar

import litellm
import tenacity
from litellm import exceptions

from ..core.chat import Message, Reply, Request, Usage
from ..core.errors import ModelError, ModelUnavailableError
from .base import SCORING_LEAD, ModelOptions, OnReply

litellm.suppress_debug_info = True

T = TypeVar("T")
U = TypeVar("U")
_VLLM = "hosted_vllm"
_KEYLESS = {_VLLM, "ollama", "ollama_chat", "lm_studio", "llamafile"}
_THINKING_TOKENS = 8192
_TEXTS_A_CALL = 16
_MAX_SCORED_CHARACTERS = 1000
_LONGEST_WAIT = 120.0
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD")


class RemoteModel:
    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name
        self._options = options
        self._provider = provider_of(name)
        self._connection = self._checked_connection()

    def _checked_connection(self) -> dict[str, Any]:
        api_base = next(iter(self._options.addresses), None)
        connection = {
            "model": self.name,
            "api_base": api_base,
            "timeout": self._options.timeout,
            "max_retries": 0,
        }
        # Without an address, LiteLLM would send the text to OpenAI.
        if self._provider == _VLLM and not (api_base or os.environ.get("HOSTED_VLLM_API_BASE")):
            raise ModelError(
                f"{self.name!r} needs the address of its server; set `api_base` in everglot.toml."
            )
        needed = litellm.validate_environment(self.name, api_base=api_base)
        # Other credentials, such as a cloud's, have sources that LiteLLM's check does not know.
        missing = [name for name in needed["missing_keys"] if name.endswith("API_KEY")]
        if self._provider in _KEYLESS or needed["keys_in_environment"] or not missing:
            return connection
        if api_base:
            return connection | {"api_key": "none"}  # A server of one's own seldom wants a key.
        raise ModelError(f"{self.name!r} needs {' or '.join(missing)} in the environment.")

    @cached_property
    def can_score(self) -> bool:
        if self._provider != _VLLM:
            return False
        try:
            self._score(["A short probe."])
        except ModelUnavailableError:
            # Some servers answer an unknown route with a 5xx. One that will not chat either is down.
            if self._complete(Request((Message("user", "Hello."),), max_characters=1)).error:
                raise
            return False
        except ModelError:
            return False
        return True

    def complete(self, requests: Sequence[Request], on_reply: OnReply | None = None) -> list[Reply]:
        def answer(position: int) -> Reply:
            reply = self._complete(requests[position])
            if on_reply:
                on_reply(position, reply)
            return reply

        return self._concurrently(answer, range(len(requests)))

    def most_usage(self, request: Request) -> Usage:
        read = sum(len(message.content.encode()) for message in request.messages)
        return Usage(1, read, self._options.max_tokens or max(256, 2 * request.max_characters))

    def price(self, usage: Usage) -> float | None:
        rates = self._options.price
        return rates and (rates[0] * usage.prompt_tokens + rates[1] * usage.completion_tokens) / 1e6

    def perplexities(self, texts: Sequence[str]) -> list[float]:
        groups = [texts[start : start + _TEXTS_A_CALL] for start in range(0, len(texts), _TEXTS_A_CALL)]
        return [value for values in self._concurrently(self._score, groups) for value in values]

    def _concurrently(self, work: Callable[[T], U], items: Sequence[T]) -> list[U]:
        with ThreadPoolExecutor(self._options.concurrency) as threads:
            return list(threads.map(work, items))

    def _complete(self, request: Request) -> Reply:
        thinking = _THINKING_TOKENS if self._thinks else 0
        try:
            response = self._call(
                litellm.completion,
                messages=[{"role": message.role, "content": message.content} for message in request.messages],
                temperature=request.temperature,
                max_tokens=self._options.max_tokens or max(256, 2 * request.max_characters) + thinking,
                drop_params=True,
                **self._switches,
            )
        except (ModelUnavailableError, _RefusedError) as error:
            return Reply(error=str(error), overflow=isinstance(error, _OverflowError))
        choice, usage = response.choices[0], response.usage
        spent = Usage(1, usage.prompt_tokens, usage.completion_tokens)
        return Reply(
            choice.message.content or "", spent, choice.finish_reason in ("length", "content_filter")
        )

    @cached_property
    def _thinks(self) -> bool:
        return bool(litellm.supports_reasoning(self.name))

    @property
    def _switches(self) -> dict[str, Any]:
        no_thinking = {"extra_body": {"chat_template_kwargs": {"enable_thinking": False}}}
        return no_thinking if self._provider == _VLLM else {}

    def _score(self, texts: Sequence[str]) -> list[float]:
        prompts = [SCORING_LEAD + (text.strip()[:_MAX_SCORED_CHARACTERS] or ".") for text in texts]
        response = self._call(litellm.text_completion, prompt=prompts, echo=True, logprobs=1, max_tokens=0)
        choices = sorted(response.choices, key=lambda choice: choice.index)
        rows = [getattr(choice.logprobs, "token_logprobs", None) or [] for choice in choices]
        # A server that ignores `echo` scores its own words instead, and then the first token has a value.
        if len(rows) != len(texts) or any(len(row) < 2 or row[0] is not None for row in rows):
            raise ModelError(f"{self.name!r} does not score a given text; name another `scorer`.")
        return [math.exp(-fmean(row[1:])) for row in rows]

    def _call(self, endpoint: Callable[..., Any], **arguments: Any) -> Any:
        """The only layer that retries."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_passing),
            wait=_wait,
            stop=tenacity.stop_after_attempt(self._options.retries + 1),
            reraise=True,
        )
        try:
            return retrying(endpoint, **self._connection, **arguments)
        except tuple(litellm.LITELLM_EXCEPTION_TYPES) as error:
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> ModelError:
        status = getattr(error, "status_code", None)
        if status in (401, 403):
            return ModelError(f"{self.name!r} refused the key in the environment (HTTP {status}).")
        if status == 404:
            return ModelError(f"The server does not know the model {self.name!r} (HTTP 404).")
        if isinstance(error, exceptions.ContextWindowExceededError):
            return _OverflowError(f"The prompt does not fit the context of {self.name!r}.")
        cause = _without_secrets(str(error)).strip().partition("\n")[0][:200].rstrip(".")
        if _is_passing(error):
            return ModelUnavailableError(f"{self.name!r} did not answer ({cause}).")
        return _RefusedError(f"{self.name!r} refused the request ({cause}).")


class _RefusedError(ModelError):
    """One request was refused; others may still be answered."""


class _OverflowError(_RefusedError):
    pass


def provider_of(name: str) -> str:
    try:
        return str(litellm.get_llm_provider(name)[1])
    except exceptions.BadRequestError:
        raise ModelError(
            f"Unknown model {name!r}; write local/NAME for Hugging Face, or PROVIDER/NAME for LiteLLM."
        ) from None


def _is_passing(error: BaseException) -> bool:
    status = getattr(error, "status_code", 0)
    return status in (408, 409, 429) or status >= 500


def _wait(attempt: tenacity.RetryCallState) -> float:
    error = attempt.outcome.exception() if attempt.outcome else None
    asked = str((getattr(error, "litellm_response_headers", None) or {}).get("retry-after", ""))
    if re.fullmatch(r"\d+(\.\d+)?", asked):
        return min(float(asked), _LONGEST_WAIT)
    return tenacity.wait_random_exponential(multiplier=0.5, min=0.25, max=30)(attempt)


def _without_secrets(message: str) -> str:
    """Servers quote keys back in their errors, and errors are shown and stored."""
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            message = message.replace(value, f"${name}")
    return message
