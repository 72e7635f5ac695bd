"""Waking a method's optimizer."""

from itertools import takewhile

from filelock import FileLock, Timeout

from ..core.errors import BudgetError, InputError, ModelUnavailableError
from ..core.privacy import without_text
from ..core.recipes import Method
from .improvement import Improvement
from .workspace import Workspace

LEARNERS = (Method.BEST, Method.DAIL)
_GROWTH = 1.25
_ROUNDS_BEFORE_SLOWING = 3
_MOST_DOUBLINGS = 6


def is_due(workspace: Workspace, method: Method, reverse: bool) -> bool:
    history, track = workspace.record.history, workspace.track(method, reverse)
    past = history.proposals(track) if method is Method.BEST else []
    # A recipe that keeps winning is challenged ever less often, so that a long run stays cheap.
    fruitless = len(list(takewhile(lambda each: not each.version, reversed(past))))
    patience = 2 ** min(max(fruitless - _ROUNDS_BEFORE_SLOWING + 1, 0), _MOST_DOUBLINGS)
    if history.unused_bad_case_count(track) >= patience * workspace.settings.bad_cases_to_improve:
        return method in LEARNERS
    # What won with a small pool may lose with a larger one, and the bare draft has no bad cases to say so.
    sizes = [size for each in past if (size := each.evidence.get("trusted_pairs"))]
    trusted = sum(count for origin, count in workspace.record.pairs.counts().items() if origin.trusted)
    return bool(sizes) and trusted >= _GROWTH * sizes[-1]


def improve(workspace: Workspace, method: Method, reverse: bool, noise: bool = False) -> Improvement:
    from .best_optimizer import improve_recipe
    from .dail_optimizer import rewrite_instruction
    from .noise_optimizer import improve_robustness

    if method not in LEARNERS:
        raise InputError(f"The method {method} is a fixed baseline; only best and dail improve.")
    if noise and method is not Method.BEST:
        raise InputError("Only the method best can take up noisy demonstrations.")
    optimize = (
        improve_robustness if noise else improve_recipe if method is Method.BEST else rewrite_instruction
    )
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
        return Improvement(f"Postponed: {without_text(error)}")
