"""Which model plays which role in a project."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ..models import LOCAL_PREFIX, Completer, LanguageModel, ModelOptions, count_parameters, load_model
from ..stores.memo import Memo
from .settings import DEFAULT_SCORER, Settings
from .spending import PaidModel, Spending


class Roles:
    def __init__(self, settings: Settings, memo: Memo, spending: Spending) -> None:
        self._settings = settings
        self._memo = memo
        self._spending = spending
        self._loaded: dict[str, LanguageModel] = {}

    def named(self, name: str) -> Completer:
        return PaidModel(self._model(name), self.identity(name), self._spending)

    def options(self, name: str) -> ModelOptions:
        settings = self._settings
        price = settings.prices.get(name)
        return ModelOptions(
            self.addresses(name),
            settings.concurrency,
            settings.timeout,
            settings.retries,
            settings.max_tokens,
            settings.context_tokens,
            settings.requests_per_minute,
            settings.tokens_per_minute,
            (price.input, price.output) if price else None,
        )

    def addresses(self, name: str) -> tuple[str, ...]:
        """`api_base` is the translator's server, so a model of another provider is never sent there."""
        settings = self._settings
        if name.startswith(LOCAL_PREFIX):
            return ()
        shares_server = settings.model.startswith((LOCAL_PREFIX, name.partition("/")[0]))
        given = settings.endpoints.get(name, settings.api_base if shares_server else None)
        return (given,) if isinstance(given, str) else tuple(given or ())

    def identity(self, name: str) -> tuple[str, tuple[str, ...]]:
        """What a cached answer depends on: two servers may give one name to different models."""
        return name, self.addresses(name)

    def embedded_size(self) -> float:
        """The translator's parameters. A model that runs elsewhere counts as large."""
        name = self._settings.model
        if not name.startswith(LOCAL_PREFIX):
            return math.inf
        return float(self._memo.one(("size", name), lambda: count_parameters(name)))

    @cached_property
    def translator(self) -> Completer:
        return self.named(self._settings.model)

    @cached_property
    def optimizer(self) -> Completer:
        return self.named(self._settings.optimizer or self._settings.model)

    @cached_property
    def scorer(self) -> str:
        settings = self._settings
        return settings.scorer or (
            settings.model if self._model(settings.model).can_score else DEFAULT_SCORER
        )

    def perplexities(self, texts: Sequence[str]) -> list[float]:
        return self.perplexities_by(self.scorer, texts)

    def perplexities_by(self, name: str, texts: Sequence[str]) -> list[float]:
        return self._kept_perplexities(name, texts, lambda missing: self._model(name).perplexities(missing))

    def known_perplexities(self, texts: Sequence[str]) -> list[float]:
        """Without a model: those that are kept from the scorer that has the most, and NaN for the rest."""
        names = [self._settings.scorer] if self._settings.scorer else [self._settings.model, DEFAULT_SCORER]
        kept = [self._kept_perplexities(name, texts, lambda missing: [None] * len(missing)) for name in names]
        return [value or math.nan for value in min(kept, key=lambda values: values.count(None))]

    def _kept_perplexities(
        self, name: str, texts: Sequence[str], compute: Callable[[Sequence[str]], Sequence[float | None]]
    ) -> list[Any]:
        return self._memo.each(("perplexity", self.identity(name)), texts, compute)

    def _model(self, name: str) -> LanguageModel:
        """Roles that name one model share its caps on rate and concurrency."""
        if name not in self._loaded:
            self._loaded[name] = load_model(name, self.options(name))
        return self._loaded[name]
