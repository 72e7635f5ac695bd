"""Which model plays which role in a project."""

from collections.abc import Sequence
from functools import cached_property

from ..models import LOCAL_PREFIX, LanguageModel, ModelOptions, count_parameters, load_model
from ..stores.memo import Memo
from .settings import DEFAULT_SCORER, Settings

_SMALL = 3e9


class Roles:
    def __init__(self, settings: Settings, memo: Memo) -> None:
        self._settings = settings
        self._memo = memo

    def named(self, name: str) -> LanguageModel:
        settings = self._settings
        options = ModelOptions(
            self.address(name), settings.concurrency, settings.timeout, settings.retries, settings.max_tokens
        )
        return load_model(name, options)

    def address(self, name: str) -> str | None:
        """`api_base` is the translator's server, so a model of another provider is never sent there."""
        settings = self._settings
        if name.startswith(LOCAL_PREFIX):
            return None
        shares_server = settings.model.startswith((LOCAL_PREFIX, name.partition("/")[0]))
        return settings.endpoints.get(name, settings.api_base if shares_server else None)

    def identity(self, name: str) -> tuple[str, str | None]:
        """What a cached answer depends on: two servers may give one name to different models."""
        return name, self.address(name)

    def is_small(self, name: str) -> bool:
        """Whether this is an embedded model of the size that is known to gain from a draft."""
        return (
            name.startswith(LOCAL_PREFIX)
            and self._memo.one(("size", name), lambda: count_parameters(name)) < _SMALL
        )

    @cached_property
    def translator(self) -> LanguageModel:
        return self.named(self._settings.model)

    @cached_property
    def optimizer(self) -> LanguageModel:
        return self.named(self._settings.optimizer or self._settings.model)

    @cached_property
    def scorer(self) -> LanguageModel:
        if self._settings.scorer:
            return self.named(self._settings.scorer)
        return self.translator if self.translator.can_score else self.named(DEFAULT_SCORER)

    def perplexities(self, texts: Sequence[str]) -> list[float]:
        return self._memo.each(
            ("perplexity", self.identity(self.scorer.name)), texts, self.scorer.perplexities
        )
