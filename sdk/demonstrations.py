"""Demonstrations that are ranked by a feature or made from monolingual text (Zhang et al. 2023)."""

import heapq
from collections.abc import Sequence

from ..agents.noise.sampling import sampled
from ..agents.retriever import Retriever
from ..core.errors import InputError, ModelUnavailableError
from ..core.pairs import Origin, Pair, Side
from ..core.recipes import Monolingual, Recipe, Selection
from ..core.segments import fingerprint
from ..core.words import words
from ..prompts import first_instruction
from .features import USUAL_WORDS, has_usual_length, top_ranked
from .knowledge import Knowledge

_CANDIDATES_A_SHOT = 10
_SIDES_NEEDED = {
    Monolingual.RANDOM_PAIRS: tuple(Side),
    Monolingual.SOURCE_ONLY: (Side.SOURCE,),
    Monolingual.FORWARD: (Side.SOURCE,),
    Monolingual.TARGET_ONLY: (Side.TARGET,),
    Monolingual.BACK: (Side.TARGET,),
}


def chosen(knowledge: Knowledge, recipe: Recipe, sources: Sequence[str]) -> list[list[Pair]] | None:
    """Each source's demonstrations, the best last; None if the recipe leaves them to the retriever."""
    is_ranked = recipe.selection is not Selection.NONE and knowledge.pool.trusted.pairs
    if not (recipe.shots and sources and (is_ranked or recipe.monolingual is not Monolingual.NONE)):
        return None
    seed = knowledge.workspace.settings.seed
    return sampled(knowledge.pool, recipe, seed, sources, lambda _, some: _chosen(knowledge, recipe, some))


def _chosen(knowledge: Knowledge, recipe: Recipe, sources: Sequence[str]) -> list[list[Pair]]:
    retriever = Retriever(knowledge.pool, recipe, knowledge.workspace.settings.seed)
    if recipe.monolingual is not Monolingual.NONE:
        texts = {side: _sample(knowledge, side, recipe.shots) for side in _SIDES_NEEDED[recipe.monolingual]}
        pairs = made_from_text(knowledge, recipe, texts.get(Side.SOURCE, []), texts.get(Side.TARGET, []))
        return [retriever.fitting(pairs)] * len(sources)
    if recipe.selection in (Selection.CASE_SEM_SOURCE, Selection.CASE_SEM_TARGET):
        return [retriever.fitting(pairs) for pairs in _nearest(knowledge, recipe, sources)]
    return [retriever.fitting(_top(knowledge, recipe))] * len(sources)


def made_from_text(
    knowledge: Knowledge, recipe: Recipe, sources: Sequence[str], targets: Sequence[str]
) -> list[Pair]:
    """Pairs from sentences of the two languages, in the way that `recipe.monolingual` names."""
    match recipe.monolingual:
        case Monolingual.SOURCE_ONLY:
            return [Pair(text, "", Origin.SELF) for text in sources]
        case Monolingual.TARGET_ONLY:
            return [Pair("", text, Origin.SELF) for text in targets]
        case Monolingual.FORWARD:
            targets = _zero_shot(knowledge, recipe, sources)
        case Monolingual.BACK:
            sources = _zero_shot(knowledge.workspace.knowledge(not knowledge.reverse), recipe, targets)
    return [Pair(*sides, Origin.SELF) for sides in zip(sources, targets, strict=False) if all(sides)]


def bare(recipe: Recipe, instruction: str) -> Recipe:
    """Zero-shot, with nothing but the form of the recipe's prompt."""
    return Recipe(
        instruction if recipe.instruction else "",
        template=recipe.template,
        line_break=recipe.line_break,
        prompt_language=recipe.prompt_language,
        completion=recipe.completion,
        beams=recipe.beams,
    )


def _top(knowledge: Knowledge, recipe: Recipe) -> list[Pair]:
    """The ranking is kept, since every batch asks for it."""
    workspace, pairs = knowledge.workspace, knowledge.pool.trusted.pairs
    settings = workspace.settings

    def rank() -> list[int]:
        places = {pair: place for place, pair in enumerate(pairs)}
        return [places[pair] for pair in top_ranked(knowledge, recipe.selection, pairs, recipe.shots)]

    models = workspace.roles.identity(settings.scorer or settings.model), settings.embedder
    scope = "top-ranked", recipe.selection, recipe.shots, models, knowledge.reverse, knowledge.state
    return [pairs[place] for place in workspace.memo.one(scope, rank)]


def _nearest(knowledge: Knowledge, recipe: Recipe, sources: Sequence[str]) -> list[list[Pair]]:
    pool = searched = knowledge.pool
    if recipe.selection is Selection.CASE_SEM_TARGET:
        turned = knowledge.workspace.pools.current(not knowledge.reverse)
        searched = turned.without(turned.pairs.keys() - pool.pairs.keys())
    found = searched.similar(sources, _CANDIDATES_A_SHOT * recipe.shots, with_self=False)
    return [
        sorted((pool.pairs[pair.id] for pair in pairs), key=lambda pair: not has_usual_length(pair))
        for pairs in found
    ]


def _sample(knowledge: Knowledge, side: Side, count: int) -> list[str]:
    seed = knowledge.workspace.settings.seed

    def draw() -> list[str]:
        return heapq.nsmallest(
            count,
            knowledge.monolingual(side),
            key=lambda text: (len(words(text)) not in USUAL_WORDS, fingerprint(seed, text)),
        )

    scope = "monolingual sample", knowledge.state, knowledge.reverse, side, count, seed
    if texts := knowledge.workspace.memo.one(scope, draw):
        return list(texts)
    name = getattr(knowledge.languages, side).name
    raise InputError(f"The setting `monolingual` needs {name} text; run `everglot add --monolingual`.")


def _zero_shot(knowledge: Knowledge, recipe: Recipe, texts: Sequence[str]) -> list[str]:
    from .pipeline import Pipeline

    workspace, plain = knowledge.workspace, bare(recipe, first_instruction(knowledge.languages))

    def translate(new: Sequence[str]) -> list[str]:
        translations = Pipeline(knowledge, plain, judged=False).run(new)
        if outage := next((each.error for each in translations if each.unanswered), None):
            raise ModelUnavailableError(outage)
        return [each.target for each in translations]

    scope = "zero-shot", workspace.roles.identity(workspace.settings.model), knowledge.reverse, plain
    return workspace.memo.each(scope, texts, translate)
