"""Which model plays which role in a project."""

import math
from collections.abc import Sequence
from functools import cached_property

from ..models import LOCAL_PREFIX, LanguageModel, ModelOptions, count_parameters, load_model
from ..stores.memo import Memo
from .settings import DEFAULT_SCORER, Settings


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

    def embedded_size(self) -> float:
        """The translator's parameters. A model that runs elsewhere counts as large."""
        name = self._settings.model
        if not name.startswith(LOCAL_PREFIX):
            return math.inf
        return float(self._memo.one(("size", name), lambda: count_parameters(name)))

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
        return self.perplexities_by(self.scorer.name, texts)

    def perplexities_by(self, name: str, texts: Sequence[str]) -> list[float]:
        scope = "perplexity", self.identity(name)
        return self._memo.each(scope, texts, lambda missing: self.named(name).perplexities(missing))
