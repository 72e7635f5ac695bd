"""Switches that keep third-party libraries from calling home."""

import os

_QUIET_ENVIRONMENT = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # Otherwise LiteLLM fetches a price list and header tables, and reads any .env file it finds.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}


def disable_telemetry() -> None:
    """Must run before those libraries are imported. A value that the user has set is kept."""
    for name, value in _QUIET_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
