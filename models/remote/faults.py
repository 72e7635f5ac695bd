"""What a failed call means: try again, give up on the request, or stop the run."""

import os
import re
import time
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto
from typing import Any

import litellm

from ...core.errors import ModelError, ModelUnavailableError

NO_SYSTEM_ROLE = re.compile(
    r"(?i)system (?:role|messages?|prompts?) (?:\w+ )?(?:not|un)|not support\W+(?:the )?system"
    r"|roles must alternate|developer instruction is not enabled|only user and assistant roles"
)
_OVERFLOW = re.compile(
    r"(?i)context[ _](?:length|size|window|limit)|max_model_len|maximum model length"
    r"|prompt (?:is )?too long|request too large"
)
_SPENT = re.compile(
    r"(?i)insufficient[_ ](?:quota|credits|balance)|credit balance is too low|credits are depleted"
    r"|billing[_ ]hard[_ ]limit|spending (?:cap|limit)|api usage limits|PerDay|limit: 0\b"
)
# OpenAI's words for a spent quota are Gemini's for a busy minute, to which it adds a delay.
_MAYBE_SPENT = re.compile("(?i)exceeded your current quota")
_DELAY = re.compile(r"(?:retryDelay\W+|(?:retry|try again) in )(\d+(?:\.\d+)?)(ms|s)\b")
_LONGEST_DELAY = 600
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD")
_SERVERS_MESSAGE = re.compile(r'"(?:message|error)":\s*"((?:[^"\\]|\\.)+)"')
_LITELLM_WORDS = re.compile(
    r"^(?:[\w.]+(?:Error|Exception|Timeout)\W+)+"
    r"|\W+(?:Traceback \(|LiteLLM: model|Handle with|File an issue).*",
    re.DOTALL,
)


class Kind(Enum):
    PASSING = auto()
    TIMED_OUT = auto()
    THROTTLED = auto()
    OVERFLOW = auto()
    REFUSED = auto()


class Fault(Exception):
    """One call failed; others may still be answered."""

    def __init__(self, kind: Kind, message: str, detail: str = "", delay: float = 0.0) -> None:
        super().__init__(message)
        self.kind = kind
        self.detail = detail
        """All that the server said. It is never shown."""
        self.delay = delay
        """The seconds that the server asked for."""

    @property
    def may_pass(self) -> bool:
        return self.kind not in (Kind.OVERFLOW, Kind.REFUSED)


class WrongKeyError(ModelError):
    """Unlike a 403, which may be for one route only."""


def overflow(name: str, detail: str = "") -> Fault:
    return Fault(Kind.OVERFLOW, f"The prompt does not fit the context of {name!r}.", detail)


def choices_in(response: Any) -> list[Any]:
    if not response.choices:
        raise ValueError("the reply has no choices")
    return sorted(response.choices, key=lambda choice: choice.index)


def explained(name: str, error: Exception) -> Fault | ModelError:
    """A ModelError is for what no later request could get past."""
    status, message = getattr(error, "status_code", 0), _without_secrets(str(error))
    detail = f"{message} {getattr(error, 'body', '')}"
    cause, delay = _cause(message) or type(error).__name__, _asked_delay(error, detail)
    is_spent = _SPENT.search(detail) or (_MAYBE_SPENT.search(detail) and not delay)
    if status == 402 or (status in (400, 403, 429) and is_spent) or delay > _LONGEST_DELAY:
        return ModelUnavailableError(
            f"The quota for {name!r} is spent (HTTP {status}); the next run goes on from here."
        )
    if status in (401, 403):
        refusal = WrongKeyError if status == 401 else ModelError
        return refusal(f"{name!r} refused the key in the environment (HTTP {status}).")
    if status == 404:
        return ModelError(f"The server does not know the model {name!r} (HTTP 404).")
    if isinstance(error, ImportError):
        return ModelError(f"{name!r} needs a library that is not installed ({cause}).")
    if isinstance(error, litellm.ContextWindowExceededError) or status == 413 or _OVERFLOW.search(detail):
        return overflow(name, detail)
    if isinstance(error, TimeoutError | litellm.Timeout):
        return Fault(Kind.TIMED_OUT, f"{name!r} did not answer in time.")
    if (status in (400, 422) and not _is_unreadable(error)) or NO_SYSTEM_ROLE.search(detail):
        return Fault(Kind.REFUSED, f"{name!r} refused the request ({cause}).", detail)
    kind = Kind.THROTTLED if status in (429, 529) or delay else Kind.PASSING
    return Fault(kind, f"{name!r} did not answer ({cause}).", delay=delay)


def _cause(message: str) -> str:
    quoted = _SERVERS_MESSAGE.search(message)
    return " ".join((quoted[1] if quoted else _LITELLM_WORDS.sub("", message)).split())[:200].rstrip(".")


def _is_unreadable(error: BaseException) -> bool:
    """LiteLLM reports a 200 that holds no reply as a bad request. What it caught tells the two apart."""
    caught = error.__context__
    return caught is not None and (
        type(caught) is Exception or isinstance(caught, ValueError | TypeError) or _is_unreadable(caught)
    )


def _asked_delay(error: Exception, detail: str) -> float:
    headers = getattr(error, "litellm_response_headers", None) or {}
    asked = str(headers.get("retry-after", "")).strip()
    if re.fullmatch(r"\d+(\.\d+)?", asked):
        return float(asked)
    if date := parsedate_tz(asked):
        return max(mktime_tz(date) - time.time(), 0.0)
    found = _DELAY.findall(detail)
    return max((float(number) / (1000 if unit == "ms" else 1) for number, unit in found), default=0.0)


def _without_secrets(message: str) -> str:
    """Servers quote keys back in their errors, and errors are shown and stored."""
    for name, value in os.environ.items():
        if len(value.strip()) >= 8 and _SECRET_NAME.search(name):
            message = message.replace(value.strip(), f"${name}")
    return message
