"""What is known of a model without a key or a connection."""

from dataclasses import dataclass

import litellm

from ...core.chat import Request, Usage
from ...core.errors import ModelError
from ..base import ModelOptions

VLLM = "hosted_vllm"
OLLAMA = ("ollama", "ollama_chat")
OWN_SERVERS = (VLLM, *OLLAMA, "lm_studio", "llamafile")
_TOKENS_AROUND_A_MESSAGE = 5


@dataclass(frozen=True, slots=True)
class Profile:
    provider: str
    rates: tuple[float, float] | None
    """US dollars for a token read, and for a token written."""
    thinks: bool
    most_written: int | None

    def price(self, usage: Usage) -> float | None:
        if self.rates is None:
            return None
        return self.rates[0] * usage.prompt_tokens + self.rates[1] * usage.completion_tokens


def profile_of(name: str, options: ModelOptions) -> Profile:
    try:
        model, provider, *_ = litellm.get_llm_provider(name)
    except litellm.BadRequestError:
        raise ModelError(
            f"Unknown model {name!r}; write local/NAME for Hugging Face, or PROVIDER/NAME for LiteLLM."
        ) from None
    # The table itself: LiteLLM's functions for it ask some providers' default addresses.
    table = {} if provider in OWN_SERVERS else litellm.model_cost
    entry = table.get(f"{provider}/{model}") or table.get(model) or {}
    rates = None
    if options.price:
        rates = options.price[0] / 1e6, options.price[1] / 1e6
    elif "input_cost_per_token" in entry:
        rates = entry["input_cost_per_token"], entry.get("output_cost_per_token", 0.0)
    elif provider in OWN_SERVERS or (provider == "openai" and options.addresses):
        rates = 0.0, 0.0
    return Profile(provider, rates, bool(entry.get("supports_reasoning")), entry.get("max_output_tokens"))


def count_tokens(text: str) -> int:
    """By the tokenizer that comes with LiteLLM, which stands in for the model's own."""
    return len(litellm.encode(text=text))


def prompt_tokens(request: Request) -> int:
    return sum(count_tokens(message.content) + _TOKENS_AROUND_A_MESSAGE for message in request.messages)
