"""A model behind a server or an API."""

import json
import math
import re
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from functools import cached_property, partial
from operator import itemgetter
from statistics import fmean
from typing import Any, TypeVar

from ...core.chat import Reply, Request, Usage
from ...core.errors import ModelError, ModelUnavailableError
from ..base import SCORING_LEAD, ModelOptions, OnReplies
from .caller import Caller, Outage
from .catalogue import VLLM, count_tokens, profile_of, prompt_tokens
from .connection import Connection
from .dialect import Dialect, defused, refusable
from .faults import Fault, Kind, WrongKeyError, overflow
from .window import run_each

T = TypeVar("T")
_MOST_UNANSWERED = 128
_TEMPLATE_TOKENS = 16
_TEXTS_A_CALL = 16
_SCORED_BYTES = 2000
_PROBE_RETRIES = 3
_COUNTS_THE_REPLY = re.compile("max_tokens|you requested")
_SMALLEST_CONTEXT = 1024


class RemoteModel:
    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name = name
        self._options = options
        self._profile = profile_of(name, options)
        self._dialect = Dialect(name, self._profile, options)
        self._caller = Caller(name, Connection(name, self._profile.provider, options), options)
        self._unanswered = 0

    def complete(self, requests: Sequence[Request], on_replies: OnReplies | None = None) -> list[Reply]:
        """In an outage the requests that are left fail at once, and a long run of failures ends the run."""
        replies: dict[int, Reply] = {}

        def deliver(arrived: dict[int, Reply]) -> None:
            replies.update(arrived)
            if not all(reply.error for reply in arrived.values()):
                self._unanswered = 0
            if on_replies:
                on_replies(arrived)

        try:
            run_each(lambda i: self._answer(requests[i]), len(requests), self._caller.width, deliver)
        except Outage as outage:
            self._unanswered += len(requests) - len(replies)
            deliver({i: Reply(error=str(outage)) for i in range(len(requests)) if i not in replies})
        errors = [reply.error for reply in replies.values() if reply.error]
        if errors and self._unanswered >= _MOST_UNANSWERED:
            self._unanswered = 0
            raise ModelUnavailableError(f"{errors[-1].rstrip('.')}; the next run goes on from here.")
        return [replies[position] for position in range(len(requests))]

    def most_usage(self, request: Request) -> Usage:
        """No token is shorter than a byte."""
        read = sum(len(message.content.encode()) + _TEMPLATE_TOKENS for message in request.messages)
        return Usage(1, read, request.beams * self._dialect.room(request))

    def price(self, usage: Usage) -> float | None:
        return self._profile.price(usage)

    async def _answer(self, request: Request) -> Reply:
        thought = self._dialect.thinks
        reply = await self._fitted_answer(request)
        # A model that is not known to think shows it by running out of room, and is given more.
        if reply.cut_off and self._dialect.thinks and not thought and not self._options.max_tokens:
            second = await self._fitted_answer(request)
            return replace(second, usage=reply.usage + second.usage)
        return reply

    async def _fitted_answer(self, request: Request) -> Reply:
        wanted = self._dialect.room(request)
        try:
            room: int | None = self._dialect.fitted_room(request)
            try:
                reply = await self._ask(request, room)
            except Fault as fault:
                if fault.kind is not Kind.OVERFLOW or not _COUNTS_THE_REPLY.search(fault.detail):
                    raise
                # With no limit named, the server gives the reply what the prompt leaves.
                room = None
                reply = await self._ask(request, room)
        except Fault as fault:
            self._unanswered += fault.may_pass
            return Reply(error=str(fault), overflow=fault.kind is Kind.OVERFLOW)
        # Some servers end a reply at the end of their context, long before its limit, and say no more.
        used = reply.usage
        ended_early = used.tokens >= _SMALLEST_CONTEXT and used.completion_tokens < wanted / 2
        if reply.cut_off and (room != wanted or ended_early):
            return Reply(usage=used, error=str(overflow(self.name)), overflow=True)
        return reply

    async def _ask(self, request: Request, room: int | None) -> Reply:
        """Does without what the server refuses. Only a reply proves that this was the cause."""
        dialect, refused = self._dialect, self._dialect.refused
        tokens = prompt_tokens(request) + (room or 0) if self._options.tokens_per_minute else 0
        while True:
            arguments = dialect.arguments(request, room, refused)
            try:
                reply = await self._caller.call(arguments, partial(dialect.reply, request), tokens)
            except Fault as fault:
                if fault.kind is not Kind.REFUSED or refusable(fault.detail) <= refused:
                    raise
                refused |= refusable(fault.detail)
            else:
                dialect.refused |= refused
                return reply

    @cached_property
    def can_score(self) -> bool:
        return self._profile.provider == VLLM and self._each(lambda _: self._probe(), 1)[0]

    def perplexities(self, texts: Sequence[str]) -> list[float]:
        groups = [texts[start : start + _TEXTS_A_CALL] for start in range(0, len(texts), _TEXTS_A_CALL)]
        rows = self._each(lambda i: self._score(groups[i]), len(groups))
        return [value for row in rows for value in row]

    async def _probe(self) -> bool:
        for is_last in (False, True):
            try:
                await self._score(["A short probe."], _PROBE_RETRIES)
                return True
            except (ModelUnavailableError, WrongKeyError):
                raise
            except ModelError:
                break
            except Fault as fault:
                if is_last or not fault.may_pass:
                    break
            # Some servers answer an unknown route with a 5xx. One that will not chat either is down.
            await self._caller.greet()
        return False

    async def _score(self, texts: Sequence[str], retries: int | None = None) -> list[float]:
        starts = [text.strip().encode()[:_SCORED_BYTES].decode(errors="ignore") for text in texts]
        prompts = [SCORING_LEAD + defused(start or ".") for start in starts]
        tokens = sum(map(count_tokens, prompts)) if self._options.tokens_per_minute else 0
        arguments = {"prompt": prompts, "echo": True, "logprobs": 1, "max_tokens": 0}
        rows = await self._caller.call(arguments, _log_probabilities, tokens, retries)
        # A server that ignores `echo` scores its own words instead, and then the first token has a value.
        if len(rows) != len(texts) or any(len(row) < 2 or row[0] is not None for row in rows):
            raise ModelError(f"{self.name!r} does not score a given text; name another `scorer`.")
        return [math.exp(-fmean(row[1:])) for row in rows]

    def _each(self, work: Callable[[int], Coroutine[Any, Any, T]], count: int) -> list[T]:
        results: dict[int, T] = {}
        try:
            run_each(work, count, self._caller.width, results.update)
        except (Fault, Outage) as failure:
            raise ModelUnavailableError(str(failure)) from None
        return [results[position] for position in range(count)]


def _log_probabilities(response: Any) -> list[list[Any]]:
    """From the server's own JSON: LiteLLM blanks the values of texts that happen to score the same."""
    choices = sorted(
        json.loads(response._hidden_params["original_response"])["choices"], key=itemgetter("index")
    )
    if not choices:
        raise ValueError("the reply has no choices")
    return [(choice["logprobs"] or {}).get("token_logprobs") or [] for choice in choices]
