"""Flows and tasks that leave no users' text in Prefect's records."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from ..core.privacy import without_text

P = ParamSpec("P")
T = TypeVar("T")


def discreet(function: Callable[P, T]) -> Callable[P, T]:
    """Prefect would store an error's message and traceback. This way the caller alone gets them."""

    @wraps(function)
    def guarded(*arguments: P.args, **keywords: P.kwargs) -> Any:
        try:
            return function(*arguments, **keywords)
        except Exception as error:
            return Failed(data=error, message=without_text(error))

    return guarded


@task(cache_policy=NO_CACHE, persist_result=False, log_prints=False)
@discreet
def perform(work: Callable[[], Any]) -> Any:
    """Its one parameter is opaque to Prefect, which would otherwise walk through every segment."""
    return work()


def step(name: str, work: Callable[[], T]) -> T:
    """Do `work` as a task. The result goes past Prefect, which would hold it until the flow ends."""
    results: list[T] = []
    perform.with_options(name=name)(lambda: results.append(work()), return_state=True).result()
    return results.pop()
