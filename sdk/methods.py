"""The recipe behind each method."""

import math
from dataclasses import replace
from statistics import median

from ..core.errors import InputError
from ..core.recipes import Aid, Method, Recipe, Retrieval
from ..core.words import words
from ..prompts import first_instruction
from ..stores.history import FIRST_VERSION
from .knowledge import Knowledge

PAPER_SHOTS = 5
_SMALL = 3e9
_TINY = 1e9
_DRAFT_SHOTS = 6
# With fewer, a draft is mostly the source, and would only hold a model back.
_PAIRS_TO_START_DRAFTING = 100
# Chosen on held-out articles of the pool. The less a model knows, the closer it is held.
_SMALL_ANCHOR = 1.5
_TINY_ANCHOR = 3.0
_TIGHT_ANCHOR = 10.0
_PROBES = 8
_SPEAKERS_RISE = 1.0


def recipe_for(
    knowledge: Knowledge, method: Method, has_drafts: bool = False, *, probes: bool = True
) -> Recipe:
    """The method's recipe as it now stands. `has_drafts` says that the caller brings its own.

    Without `probes` no model is run, and the anchor, which is no part of a prompt, may be too loose.
    """
    workspace = knowledge.workspace
    adopted = workspace.record.history.current(workspace.track(method, knowledge.reverse))
    recipe = adopted.recipe if adopted else starting_recipe(knowledge, method, probes)
    if method is not Method.BEST:
        return recipe
    recipe = pinned(knowledge, recipe)
    if has_drafts and not recipe.aid.shows_draft:
        return replace(recipe, aid=Aid.DRAFT, calls_model=True)
    return recipe


def pinned(knowledge: Knowledge, recipe: Recipe) -> Recipe:
    """With the parts that the user has fixed in the settings."""
    settings = knowledge.workspace.settings
    fixed = settings.recipe.model_dump(exclude_none=True)
    return replace(recipe, uses_glossary=True, style=settings.style, **fixed)


def roll_back(knowledge: Knowledge, method: Method, version: int | None) -> Recipe:
    history, track = knowledge.workspace.record.history, knowledge.workspace.track(method, knowledge.reverse)
    adopted = {each.version: each.recipe for each in history.proposals(track) if each.version}
    latest = max(adopted, default=FIRST_VERSION)
    wanted = latest - 1 if version is None else version
    if not FIRST_VERSION <= wanted < latest:
        raise InputError(f"The method {method} is at version {latest}, and has no earlier version {wanted}.")
    recipe = adopted.get(wanted) or starting_recipe(knowledge, method)
    history.propose(track, recipe_for(knowledge, method), recipe, True, {"restores": wanted})
    # An unfinished run must not deliver what the rejected recipe wrote.
    knowledge.workspace.record.journal.clear()
    return recipe


def starting_recipe(knowledge: Knowledge, method: Method, probes: bool = True) -> Recipe:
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
            return replace(plain, shots=PAPER_SHOTS, retrieval=Retrieval.SIMILAR, ranks_self_pairs=True)
        case Method.DRAFT:
            return replace(plain, calls_model=False, evidence=True, reuse=True, uses_glossary=True)
        case Method.BEST:
            return _first_best(knowledge, replace(plain, evidence=True, repair=True, reuse=True), probes)


def _first_best(knowledge: Knowledge, guarded: Recipe, probes: bool) -> Recipe:
    """Drafts are known to help small embedded models. They might mislead a large one, which must ask."""
    settings = knowledge.workspace.settings
    can_draft = settings.draft_model or len(knowledge.pool.trusted.pairs) >= _PAIRS_TO_START_DRAFTING
    size = knowledge.workspace.roles.embedded_size() if can_draft else math.inf
    if size >= _SMALL:
        aid = Aid.DRAFT if settings.draft_model else Aid.NONE
        return replace(guarded, shots=PAPER_SHOTS, retrieval=Retrieval.MIXED, aid=aid)
    aid, anchor = (Aid.DRAFT_ONLY, _TINY_ANCHOR) if size < _TINY else (Aid.DRAFT, _SMALL_ANCHOR)
    drafting = replace(guarded, shots=_DRAFT_SHOTS, retrieval=Retrieval.FIXED, aid=aid, anchor=anchor)
    is_lost = probes and not _knows_target(knowledge)
    return replace(drafting, anchor=_TIGHT_ANCHOR, latitude=0.5) if is_lost else drafting


def _knows_target(knowledge: Knowledge) -> bool:
    """A model knows a language if it is far more surprised by its sentences when they run backwards."""
    texts = [pair.target for pair in knowledge.pool.trusted.shuffled[:_PROBES]]
    forwards, backwards = ([" ".join(words(text)[::step]) for text in texts] for step in (1, -1))
    roles = knowledge.workspace.roles
    values = roles.perplexities_by(knowledge.workspace.settings.model, forwards + backwards)
    rises = [math.log(back / forth) for forth, back in zip(values, values[len(texts) :], strict=False)]
    return not rises or median(rises) > _SPEAKERS_RISE
