"""What every language model offers, and how a name becomes one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from ..core.chat import Reply, Request, Usage

if TYPE_CHECKING:
    from .local.model import LocalModel

LOCAL_PREFIX = "local/"
USUAL_CONCURRENCY = 16
SCORING_LEAD = "\n"
"""Put before a text that is scored, since a model gives no probability to the first token it reads."""


@dataclass(frozen=True, slots=True)
class ModelOptions:
    """How to reach a model that runs elsewhere."""

    addresses: tuple[str, ...] = ()
    """Its replicas; none for a provider's own address."""
    concurrency: int | None = None
    """Calls at once; with None, as many as the server answers quickly."""
    timeout: float = 120.0
    retries: int = 10
    max_tokens: int | None = None
    context_tokens: int | None = None
    requests_per_minute: int | None = None
    tokens_per_minute: int | None = None
    price: tuple[float, float] | None = None
    """US dollars for a million tokens read, and for a million written."""


OnReplies = Callable[[Mapping[int, Reply]], None]
"""Takes replies by their requests' positions, as soon as there are any."""


class Completer(Protocol):
    """All that the agents ask of a model."""

    name: str

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        """One reply a request, in order. A request that fails has a reply with an `error`."""


class LanguageModel(Completer, Protocol):
    @property
    def can_score(self) -> bool:
        """Whether `perplexities` works."""

    def complete(self, requests: Sequence[Request], on_replies: OnReplies | None = None) -> list[Reply]: ...

    def perplexities(self, texts: Sequence[str]) -> list[float]: ...

    def most_usage(self, request: Request) -> Usage:
        """The calls and tokens that a request takes at most, worked out without making it."""

    def price(self, usage: Usage) -> float | None:
        """In US dollars; None if it is not known."""


def load_model(name: str, options: ModelOptions | None = None) -> LanguageModel:
    if name.startswith(LOCAL_PREFIX):
        return _local_model(name)
    from .remote.model import RemoteModel

    return RemoteModel(name, options or ModelOptions())


def check_model_name(name: str) -> None:
    """Refuse a name that no back end could serve, without needing a key or a download."""
    if not name.startswith(LOCAL_PREFIX):
        from .remote.catalogue import profile_of

        profile_of(name, ModelOptions())


def count_parameters(name: str) -> int:
    """The size of a `local/` model, without reading its weights."""
    return _local_model(name).parameters


@lru_cache(maxsize=4)
def _local_model(name: str) -> "LocalModel":
    """Roles and projects that name one model share its weights."""
    from .local.model import LocalModel

    return LocalModel(name)
