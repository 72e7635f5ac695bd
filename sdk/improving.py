"""Waking a method's optimizer."""

from filelock import FileLock, Timeout

from ..core.errors import BudgetError, InputError, ModelUnavailableError
from ..core.recipes import Method
from .improvement import Improvement
from .workspace import Workspace

LEARNERS = (Method.BEST, Method.DAIL)


def is_due(workspace: Workspace, method: Method, reverse: bool) -> bool:
    waiting = workspace.record.history.unused_bad_case_count(workspace.track(method, reverse))
    return method in LEARNERS and waiting >= workspace.settings.bad_cases_to_improve


def improve(workspace: Workspace, method: Method, reverse: bool) -> Improvement:
    from .best_optimizer import improve_recipe
    from .dail_optimizer import rewrite_instruction

    if method not in LEARNERS:
        raise InputError(f"The method {method} is a fixed baseline; only best and dail improve.")
    optimize = improve_recipe if method is Method.BEST else rewrite_instruction
    try:
        # Two rounds at once would pay twice, and each prove its recipe against one that no longer stands.
        with FileLock(workspace.derived / f"improve-{method}-{reverse:d}.lock", timeout=0):
            return optimize(workspace.knowledge(reverse))
    except Timeout:
        return Improvement("Another round is running; nothing changed.")


def improve_if_due(workspace: Workspace, method: Method, reverse: bool) -> Improvement | None:
    try:
        return improve(workspace, method, reverse) if is_due(workspace, method, reverse) else None
    except (ModelUnavailableError, BudgetError) as error:
        return Improvement(f"Postponed: {error}")
