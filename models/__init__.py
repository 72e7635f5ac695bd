"""Language models and embedders, in process or behind LiteLLM. Each loads when first used."""

from .base import (
    LOCAL_PREFIX,
    Completer,
    LanguageModel,
    ModelOptions,
    OnReply,
    check_model_name,
    count_parameters,
    load_model,
)

__all__ = [
    "LOCAL_PREFIX",
    "Completer",
    "LanguageModel",
    "ModelOptions",
    "OnReply",
    "check_model_name",
    "count_parameters",
    "load_model",
]
