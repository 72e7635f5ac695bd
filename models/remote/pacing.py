"""When the next call may start: the caps on calls at once and by the minute, and the server's own pauses."""

import asyncio
import math
import time
from collections import deque
from dataclasses import dataclass

from ..base import USUAL_CONCURRENCY, ModelOptions

# With a second to spare, since calls do not reach the server as evenly as they leave.
_MINUTE = 61.0
_SECONDS_BETWEEN_LOOKS = 0.2
_MOST_CONCURRENCY = 64
_QUICK_SHARE = 0.1


class Width:
    """How many calls may be under way. A server with few slots keeps the rest waiting until they time out."""

    def __init__(self, options: ModelOptions) -> None:
        self.now = self._least = options.concurrency or USUAL_CONCURRENCY
        self.most = options.concurrency or _MOST_CONCURRENCY
        self._quick = _QUICK_SHARE * options.timeout

    def answered(self, seconds: float) -> None:
        self.now = min(self.now + 1, self.most) if seconds < self._quick else max(self.now - 1, self._least)

    def failed(self) -> None:
        self.now = max(self.now // 2, self._least)


@dataclass
class Ticket:
    started: float
    tokens: int
    """The most that the call may take, until the caller sets what it took."""


class Pace:
    def __init__(self, requests_per_minute: int | None, tokens_per_minute: int | None) -> None:
        self._gap = _MINUTE / requests_per_minute if requests_per_minute else 0.0
        self._most_tokens = tokens_per_minute or math.inf
        self._recent: deque[Ticket] = deque()
        self._not_before = 0.0
        self._queue = asyncio.Lock()

    def hold(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    async def turn(self, tokens: int) -> Ticket:
        """Requests are spread evenly. One that is larger than a minute's tokens goes alone."""
        async with self._queue:
            while (wait := self._not_before - time.monotonic()) > 0 or not self._has_room(tokens):
                await asyncio.sleep(wait if wait > 0 else _SECONDS_BETWEEN_LOOKS)
            self.hold(self._gap)
            ticket = Ticket(time.monotonic(), tokens)
            if tokens:
                self._recent.append(ticket)
            return ticket

    def _has_room(self, tokens: int) -> bool:
        while self._recent and self._recent[0].started < time.monotonic() - _MINUTE:
            self._recent.popleft()
        taken = sum(ticket.tokens for ticket in self._recent)
        return not taken or taken + tokens <= self._most_tokens
