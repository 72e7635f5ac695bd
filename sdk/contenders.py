"""The recipes that race against the current one, each with what sets it apart."""

from collections.abc import Iterator
from dataclasses import replace

from ..core.recipes import Aid, Method, Recipe, Retrieval, Template
from .knowledge import Knowledge
from .methods import PAPER_SHOTS, pinned, starting_recipe

_MOST_SHOTS = 40


def contenders(knowledge: Knowledge, current: Recipe, turn: int) -> dict[Recipe, str]:
    """The standing contenders, then those that change one part. `turn` counts the rounds."""
    found: dict[Recipe, str] = {}
    for change, recipe in (*_standing(knowledge, current), *_neighbours(current, turn)):
        # Noisy demonstrations are proven on noisy input, so a race on clean pairs must not drop them.
        kept = replace(recipe, noise=current.noise, noise_ratio=current.noise_ratio)
        found.setdefault(pinned(knowledge, kept), change)
    return found


def _standing(knowledge: Knowledge, current: Recipe) -> Iterator[tuple[str, Recipe]]:
    start = replace(starting_recipe(knowledge, Method.BEST), instruction=current.instruction)
    plain = _aided(start, Aid.NONE)
    yield "the starting recipe", start
    yield "the bare draft", replace(starting_recipe(knowledge, Method.DRAFT), instruction=current.instruction)
    yield "zero-shot", replace(plain, shots=0, retrieval=Retrieval.RANDOM)
    paper = replace(plain, shots=PAPER_SHOTS, retrieval=Retrieval.SIMILAR, ranks_self_pairs=True)
    yield "the paper's recipe", paper


def _neighbours(current: Recipe, turn: int) -> Iterator[tuple[str, Recipe]]:
    if not current.calls_model:
        return
    aids = {Aid.DRAFT: "drafts", Aid.HINTS: "word hints", Aid.NONE: "no draft or hints"}
    for aid in [aid for aid in aids if aid is not current.aid][:2]:
        yield aids[aid], _aided(current, aid)
    if current.shots:
        others = [
            each
            for each in (Retrieval.LEXICAL, Retrieval.MIXED, Retrieval.FIXED)
            if each != current.retrieval
        ]
        retrieval = others[turn % len(others)]
        yield f"{retrieval} retrieval", replace(current, retrieval=retrieval, ranks_self_pairs=False)
        for shots in (min(2 * current.shots, max(current.shots, _MOST_SHOTS)), current.shots // 2):
            if shots:
                yield f"{shots} shot{'s' * (shots > 1)}", replace(current, shots=shots)
    templates = [each for each in Template if each != current.template]
    template = templates[turn % len(templates)]
    yield f"template {template}", replace(current, template=template)


def _aided(recipe: Recipe, aid: Aid) -> Recipe:
    return replace(recipe, aid=aid) if aid.shows_draft else replace(recipe, aid=aid, anchor=0.0, latitude=1.0)
