"""The recipe behind each method."""

from dataclasses import replace

from ..core.errors import InputError
from ..core.length_ratio import MIN_PAIRS_TO_FIT
from ..core.recipes import Aid, Method, Recipe, Retrieval
from ..prompts import first_instruction
from ..stores.history import FIRST_VERSION
from .knowledge import Knowledge

PAPER_SHOTS = 5
_DRAFT_SHOTS = 3
_ANCHOR = 4.0


def recipe_for(knowledge: Knowledge, method: Method, has_drafts: bool = False) -> Recipe:
    """The method's recipe as it now stands. `has_drafts` says that the caller brings its own."""
    workspace = knowledge.workspace
    adopted = workspace.record.history.current(workspace.track(method, knowledge.reverse))
    recipe = adopted.recipe if adopted else starting_recipe(knowledge, method)
    if method is not Method.BEST:
        return recipe
    recipe = pinned(knowledge, recipe)
    return replace(recipe, aid=Aid.DRAFT) if has_drafts else recipe


def pinned(knowledge: Knowledge, recipe: Recipe) -> Recipe:
    """With the parts that the user has fixed in the settings."""
    return replace(recipe, **knowledge.workspace.settings.recipe.model_dump(exclude_none=True))


def roll_back(knowledge: Knowledge, method: Method, version: int | None) -> Recipe:
    history, track = knowledge.workspace.record.history, knowledge.workspace.track(method, knowledge.reverse)
    adopted = {each.version: each.recipe for each in history.proposals(track) if each.version}
    latest = max(adopted, default=FIRST_VERSION)
    wanted = latest - 1 if version is None else version
    if not FIRST_VERSION <= wanted < latest:
        raise InputError(f"The method {method} is at version {latest}, and has no earlier version {wanted}.")
    recipe = adopted.get(wanted) or starting_recipe(knowledge, method)
    history.propose(track, recipe, True, {"restores": wanted}, [])
    return recipe


def starting_recipe(knowledge: Knowledge, method: Method) -> Recipe:
    plain = Recipe(first_instruction(knowledge.languages))
    match method:
        case Method.ZERO_SHOT:
            return plain
        case Method.COT:
            return replace(plain, reasoning=True)
        case Method.ICL:
            return replace(plain, shots=PAPER_SHOTS)
        case Method.COT_ICL:
            return replace(plain, shots=PAPER_SHOTS, reasoning=True)
        case Method.DAIL:
            return replace(plain, shots=PAPER_SHOTS, retrieval=Retrieval.SIMILAR)
        case Method.DRAFT:
            return replace(plain, calls_model=False, evidence=True, reuse=True)
        case Method.BEST:
            return _first_best(knowledge, replace(plain, evidence=True, repair=True, reuse=True))


def judging_recipe(method: Method) -> Recipe:
    """Only the parts of a method's recipe that choose its judge, so that judging needs no translator."""
    return Recipe("", calls_model=method is not Method.DRAFT, evidence=method in (Method.DRAFT, Method.BEST))


def _first_best(knowledge: Knowledge, guarded: Recipe) -> Recipe:
    """Drafts are known to help small models, and might mislead large ones, which must ask for them."""
    workspace = knowledge.workspace
    has_draft_model = workspace.settings.draft_model is not None
    can_draft = has_draft_model or len(knowledge.pool.trusted.pairs) >= MIN_PAIRS_TO_FIT
    if can_draft and workspace.roles.is_small(workspace.settings.model):
        return replace(guarded, shots=_DRAFT_SHOTS, retrieval=Retrieval.FIXED, aid=Aid.DRAFT, anchor=_ANCHOR)
    aid = Aid.DRAFT if has_draft_model else Aid.NONE
    return replace(guarded, shots=PAPER_SHOTS, retrieval=Retrieval.MIXED, aid=aid)
