"""Keeping third-party libraries from calling home, and users' text out of their records."""

import os
import re

from .errors import BudgetError, InputError, ModelError, ModelUnavailableError

_QUIET_ENVIRONMENT = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Otherwise LiteLLM fetches a price list and header tables, and reads any .env file it finds.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "RAY_USAGE_STATS_ENABLED": "0",
}
_FROM_FIRST_QUOTE = re.compile(r"""(?<!\w)['"“‘].*|(?<=\bb)['"].*""", re.DOTALL)


def disable_telemetry() -> None:
    """Must run before those libraries are imported. A value that the user has set is kept."""
    for name, value in _QUIET_ENVIRONMENT.items():
        os.environ.setdefault(name, value)


def without_text(error: BaseException) -> str:
    """What a shared record may say of an error, whose own message can quote a file or a server's reply."""
    match error:
        case ModelUnavailableError():
            return "The model did not answer."
        case ModelError():
            return "The model cannot be used; check its name, its key and its quota."
        case InputError() | BudgetError():
            return _FROM_FIRST_QUOTE.sub("…", str(error))
        case OSError(strerror=str(cause)):
            return f"{cause}."
    return f"An unexpected {type(error).__name__}."
