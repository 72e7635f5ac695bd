"""One attempt at a call: to the model's address, or through LiteLLM's Router to one of its replicas."""

import asyncio
import os
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import litellm
from litellm.litellm_core_utils.litellm_logging import Logging

from ...core.errors import ModelError
from ..base import ModelOptions
from .catalogue import OWN_SERVERS, VLLM

_SHUNNED_FOR = 10
"""Times as long as the failure cost: a moment for a closed port, many minutes for a replica that hangs."""


@dataclass
class _Replica:
    name: str
    calls: int = 0
    shunned_until: float = 0.0


class Connection:
    def __init__(self, name: str, provider: str, options: ModelOptions) -> None:
        self._timeout = options.timeout
        self._target = {"model": name, "max_retries": 0} | _checked_access(name, provider, options)
        self._replicas = [_Replica(f"replica-{i}") for i in range(len(options.addresses))]
        self._router = self._router_over(options.addresses) if len(options.addresses) > 1 else None

    async def send(self, arguments: dict[str, Any]) -> Any:
        """A chat, or with `prompt` a plain completion."""
        endpoint = "atext_completion" if "prompt" in arguments else "acompletion"
        log = _NoLog(self._target["model"], None, False, endpoint, datetime.now(), "", "")
        arguments = arguments | {"timeout": self._timeout, "drop_params": True, "litellm_logging_obj": log}
        # LiteLLM's time-out is for each read, so a reply that trickles would never meet it.
        async with asyncio.timeout(self._timeout * max(len(self._replicas), 1)):
            if self._router:
                return await self._routed(endpoint, arguments)
            return await getattr(litellm, endpoint)(**self._target, **arguments)

    def _router_over(self, addresses: tuple[str, ...]) -> Any:
        deployments = [
            {
                "model_name": replica.name,
                "litellm_params": self._target | {"api_base": address},
                "model_info": {"id": replica.name},
            }
            for replica, address in zip(self._replicas, addresses, strict=True)
        ]
        # Its cooldowns turn every call away once each replica has had a failure, so it only fails over.
        return litellm.Router(
            deployments, num_retries=0, disable_cooldowns=True, max_fallbacks=len(addresses)
        )

    async def _routed(self, endpoint: str, arguments: dict[str, Any]) -> Any:
        started = time.monotonic()
        first, *others = sorted(self._replicas, key=lambda each: (each.shunned_until > started, each.calls))
        first.calls += 1
        answered_by = None
        try:
            response = await getattr(self._router, endpoint)(
                model=first.name, fallbacks=[{first.name: [each.name for each in others]}], **arguments
            )
            answered_by = response._hidden_params.get("model_id")
            return response
        finally:
            first.calls -= 1
            if answered_by != first.name:
                now = time.monotonic()
                first.shunned_until = now + _SHUNNED_FOR * (now - started)


class _NoLog(Logging):  # type: ignore[misc]
    """LiteLLM's bookkeeping costs more than the call, shows prompts to callbacks, and looks models up."""

    def _skip(self, *_: object, **__: object) -> None:
        pass

    async def async_failure_handler(self, *_: object, **__: object) -> None:
        pass

    pre_call = post_call = success_handler = failure_handler = response_cost_calculator = _skip
    claim_async_success_log = handle_sync_success_callbacks_for_async_calls = _skip


def _checked_access(name: str, provider: str, options: ModelOptions) -> dict[str, Any]:
    api_base = next(iter(options.addresses), None)
    # Without an address, LiteLLM would send the text to OpenAI.
    if provider == VLLM and not (api_base or os.environ.get("HOSTED_VLLM_API_BASE")):
        raise ModelError(f"{name!r} needs the address of its server; set `api_base` in everglot.toml.")
    needed = litellm.validate_environment(name, api_base=api_base)
    # Other credentials, such as a cloud's, have sources that LiteLLM's check does not know.
    missing = [key for key in needed["missing_keys"] if key.endswith("API_KEY")]
    if provider in OWN_SERVERS or needed["keys_in_environment"] or not missing:
        return {"api_base": api_base}
    if api_base:
        return {"api_base": api_base, "api_key": "none"}  # A server of one's own seldom wants a key.
    raise ModelError(f"{name!r} needs {' or '.join(missing)} in the environment.")
