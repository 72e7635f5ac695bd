"""The only layer that retries, with a breaker that tells a server that is down from requests that fail."""

import asyncio
import random
import time
from collections.abc import Callable
from typing import Any, TypeVar

from ...core.errors import ModelError
from ...core.progress import tell
from ..base import ModelOptions
from .connection import Connection
from .faults import Fault, Kind, choices_in, explained
from .pacing import Pace, Width

T = TypeVar("T")
_FIRST_WAIT = 0.1
_LONGEST_WAIT = 10.0
_FAILURES_TO_DOUBT = 24
_GREETING = {"messages": [{"role": "user", "content": "Hello."}], "max_tokens": 16}


class Outage(Exception):
    """The server does not even answer a greeting."""


class Caller:
    def __init__(self, name: str, connection: Connection, options: ModelOptions) -> None:
        self._name = name
        self._connection = connection
        self._retries = options.retries
        self.width = Width(options)
        self._slots = asyncio.Semaphore(self.width.most)
        self._pace = Pace(options.requests_per_minute, options.tokens_per_minute)
        self._greeting = asyncio.Lock()
        self._answers = 0
        self._failures_in_a_row = 0
        self._outage: Outage | None = None

    async def call(
        self, arguments: dict[str, Any], read: Callable[[Any], T], tokens: int, retries: int | None = None
    ) -> T:
        """What `read` makes of the response. One that it cannot read counts as none."""
        failures, most = 0, self._retries if retries is None else min(retries, self._retries)
        earlier_outage = self._outage
        async with self._slots:
            while True:
                await self._wait_if_down(earlier_outage)
                answers = self._answers
                try:
                    return await self._attempt(arguments, read, tokens)
                except Fault as fault:
                    if not fault.may_pass or failures == most:
                        raise
                    await self._back_off(fault, failures)
                    # Waiting in line at a server that answers others is no failure.
                    failures += fault.kind is not Kind.THROTTLED or answers == self._answers

    async def greet(self) -> None:
        """Return once the server answers, or raise Outage."""
        tell(f"{self._name} is not answering; waiting for it.")
        for failures in range(self._retries + 1):
            try:
                await self._attempt(_GREETING, choices_in, 0)
                break
            except Fault as fault:
                if not fault.may_pass:
                    break
                if fault.kind is Kind.TIMED_OUT or failures == self._retries:
                    self._failures_in_a_row, self._outage = 0, Outage(str(fault))
                    raise self._outage from None
                await self._back_off(fault, failures)
        self._failures_in_a_row = 0

    async def _wait_if_down(self, earlier_outage: Outage | None) -> None:
        """While one call greets the server, the others wait and keep their retries."""
        async with self._greeting:
            if self._outage and self._outage is not earlier_outage:
                raise self._outage
            if self._failures_in_a_row >= _FAILURES_TO_DOUBT:
                await self.greet()

    async def _attempt(self, arguments: dict[str, Any], read: Callable[[Any], T], tokens: int) -> T:
        ticket = await self._pace.turn(tokens)
        try:
            response = await self._connection.send(arguments)
            result = read(response)
        except Exception as error:
            failure = explained(self._name, error)
        else:
            ticket.tokens = getattr(response.usage, "total_tokens", 0) or tokens
            self.width.answered(time.monotonic() - ticket.started)
            self._answers += 1
            self._failures_in_a_row = 0
            return result
        # Raised out here, so that no traceback holds the server's own words.
        if isinstance(failure, ModelError):
            raise failure
        self._pace.hold(failure.delay)
        self.width.failed()
        self._failures_in_a_row += failure.may_pass
        raise failure

    async def _back_off(self, fault: Fault, failures: int) -> None:
        seconds = min(_FIRST_WAIT * 2**failures, _LONGEST_WAIT) * random.uniform(0.6, 1)
        if fault.kind is Kind.THROTTLED and not fault.delay:
            # Twice as long, so that the default retries outlast a limit that is set by the minute.
            self._pace.hold(2 * seconds)
        await asyncio.sleep(seconds)
