"""Language models and embedders, in process or behind LiteLLM. Each loads when first used."""

from .base import (
    LOCAL_PREFIX,
    USUAL_CONCURRENCY,
    Completer,
    LanguageModel,
    ModelOptions,
    OnReplies,
    check_model_name,
    count_parameters,
    load_model,
)

__all__ = [
    "LOCAL_PREFIX",
    "USUAL_CONCURRENCY",
    "Completer",
    "LanguageModel",
    "ModelOptions",
    "OnReplies",
    "check_model_name",
    "count_parameters",
    "load_model",
]
