"""Paying for model calls: within a budget, recorded as they are made, and never twice."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial

from ..core.budget import Budget
from ..core.chat import Reply, Request, Usage
from ..core.errors import BudgetError, InputError
from ..core.segments import fingerprint
from ..models import LanguageModel, OnReplies
from ..stores.history import Track
from ..stores.record import Record

_REPLIES = "replies"


class Account:
    """The run that calls are charged to. Its row is made with the first thing worth recording."""

    def __init__(self, record: Record, kind: str, track: Track) -> None:
        self._start = partial(record.runs.start, kind, track)
        self._run: int | None = None
        self._lock = threading.Lock()

    @property
    def run(self) -> int:
        with self._lock:
            self._run = self._run or self._start()
            return self._run


@dataclass
class _Batch:
    account: Account | None
    keys: set[str] = field(default_factory=set)


_batch: ContextVar[_Batch | None] = ContextVar("batch", default=None)


class Spending:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._budgets: tuple[Budget, ...] = ()
        self._lock = threading.Lock()

    @contextmanager
    def within(self, budget: Budget) -> Iterator[Budget]:
        """A call that could pass the budget raises BudgetError instead."""
        self._budgets += (budget,)
        try:
            yield budget
        finally:
            self._budgets = tuple(each for each in self._budgets if each is not budget)

    @contextmanager
    def batch(self, account: Account | None) -> Iterator[None]:
        """Replies are saved as they arrive. Unless the block ends well, its next run gets them for free."""
        batch = _Batch(account)
        token = _batch.set(batch)
        try:
            yield
        finally:
            _batch.reset(token)
        if batch.keys:
            self._record.journal.drop(_REPLIES, batch.keys)

    def complete(self, model: LanguageModel, identity: object, requests: Sequence[Request]) -> list[Reply]:
        batch = _batch.get()
        keys = [fingerprint(identity, request) for request in requests]
        saved = self._record.journal.find(_REPLIES, set(keys) - batch.keys, Reply) if batch else {}
        replies = {i: saved[key] for i, key in enumerate(keys) if key in saved}
        waiting = [i for i in range(len(requests)) if i not in replies]
        if batch:
            batch.keys.update(keys)
        # Even with nothing to ask, the model is called once: that is how an embedded one is loaded.
        while True:
            count = self._affordable(model, [requests[i] for i in waiting])
            wave, waiting = waiting[:count], waiting[count:]
            answers = model.complete([requests[i] for i in wave], self._saver(batch, [keys[i] for i in wave]))
            replies.update(zip(wave, answers, strict=True))
            if not waiting:
                return [replies[i] for i in range(len(requests))]

    def _saver(self, batch: _Batch | None, keys: Sequence[str]) -> OnReplies:
        def save(replies: Mapping[int, Reply]) -> None:
            usage = sum((reply.usage for reply in replies.values()), Usage())
            answers = {keys[position]: reply for position, reply in replies.items() if not reply.error}
            with self._lock:
                for budget in self._budgets:
                    budget.spent += usage
            if batch and (usage.calls or answers):
                run = batch.account and batch.account.run
                with self._record.database.transaction():
                    self._record.journal.keep(_REPLIES, answers)
                    if run:
                        self._record.runs.charge(run, usage)

        return save

    def _affordable(self, model: LanguageModel, requests: Sequence[Request]) -> int:
        """How many of the requests fit the budgets, even if each takes all the room it has."""
        most = Usage()
        for count, request in enumerate(requests if self._budgets else ()):
            usage = model.most_usage(request)
            price = model.price(usage)
            if price is None and any(budget.cost is not None for budget in self._budgets):
                raise InputError(
                    f"A budget of money needs the price of {model.name!r}; set it in `[prices]`."
                )
            most += replace(usage, cost=price or 0.0)
            if limit := next(filter(None, (budget.broken_by(most) for budget in self._budgets)), None):
                if not count:
                    raise BudgetError(f"The budget of {limit} is spent; the next run goes on from here.")
                return count
        return len(requests)


class PaidModel:
    """A model whose calls all go through a project's spending."""

    def __init__(self, model: LanguageModel, identity: object, spending: Spending) -> None:
        self.name = model.name
        self._model = model
        self._identity = identity
        self._spending = spending

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        return self._spending.complete(self._model, self._identity, requests)
