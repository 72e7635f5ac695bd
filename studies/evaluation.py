"""Comparing methods on a test set, without changing the project."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..core.chat import Usage
from ..core.pairs import Side
from ..core.progress import batches
from ..core.recipes import Method
from ..models.comet import check_installed
from ..sdk.improving import LEARNERS
from ..sdk.project import Project
from .held_out import blinded, checked_test_set

if TYPE_CHECKING:
    from ..sdk.knowledge import Knowledge
    from .comparison import Comparison, Run

PAPER_METHODS = (Method.ZERO_SHOT, Method.COT, Method.ICL, Method.COT_ICL, Method.DAIL)


def evaluate(
    project: Project,
    sources: Sequence[str],
    references: Sequence[str],
    *,
    methods: Sequence[str] | None = None,
    reverse: bool = False,
    online: bool = False,
    comet: bool = False,
) -> "Comparison":
    """Score each method's translations of `sources`: all methods by default. The first is the baseline.

    With `online`, `dail` and `best` learn as they translate, each on a throwaway copy of the project.
    """
    from ..core.metrics import chrf
    from .comparison import Comparison, compared
    from .scoring import scores

    if comet:
        check_installed()
    sources, references = checked_test_set(sources, references)
    knowledge = project.workspace.knowledge(reverse)
    usable = [method for method in Method if method is not Method.DRAFT or knowledge.pool.trusted.pairs]
    named = list(
        dict.fromkeys(map(Method.named, [methods] if isinstance(methods, str) else methods or usable))
    )
    blind = blinded(knowledge, sources, references)
    withheld = len(knowledge.pool.pairs) - len(blind.pool.pairs)
    # Replies are saved until all methods are done, so an evaluation that is cut short pays for none twice.
    with project.workspace.spending.batch(None):
        runs = [
            online_run(project, blind, method, sources)
            if online and method in LEARNERS
            else _frozen(blind, method, sources)
            for method in named
        ]
        languages = knowledge.languages
        found = [
            scores(project.workspace, sources, run.outputs, references, languages.target, comet)
            for run in runs
        ]
    copy_chrf = chrf(sources, references).value
    return Comparison(
        compared(runs, found), copy_chrf, languages, project.settings.model, len(sources), withheld
    )


def _frozen(knowledge: "Knowledge", method: Method, sources: Sequence[str]) -> "Run":
    from ..sdk.methods import recipe_for
    from ..sdk.pipeline import Pipeline
    from .comparison import Run

    pipeline = Pipeline(knowledge, recipe_for(knowledge, method), judged=False)
    pipeline.warm_up(sources[0])
    started = time.perf_counter()
    translations = []
    for batch in batches(method, len(sources)):
        translations += pipeline.run(sources[batch])
    usage = sum((each.usage for each in translations), Usage())
    return Run(method, False, translations, usage, time.perf_counter() - started)


def online_run(project: Project, blind: "Knowledge", method: Method, sources: Sequence[str]) -> "Run":
    """The method learning as it translates, on a copy of the project that has only what `blind` knows."""
    from .comparison import Run

    reverse, whole = blind.reverse, project.workspace.knowledge(blind.reverse)
    with throwaway_copy(project) as copy:
        table = copy.workspace.record.pairs
        table.retire(whole.pool.pairs.keys() - blind.pool.pairs.keys())
        for side in Side:
            table.remove_monolingual(set(whole.monolingual(side)) - set(blind.monolingual(side)))
        before, started = copy.status(), time.perf_counter()
        translations = copy.translate(sources, method=method, reverse=reverse, learn=True)
        seconds, after = time.perf_counter() - started, copy.status()
        rewrites = copy.history(method, reverse=reverse)[len(project.history(method, reverse=reverse)) :]
        instructions = tuple(each.recipe.instruction for each in rewrites if each.version)
    return Run(
        method,
        True,
        translations,
        after.usage - before.usage,
        seconds,
        after.bad_cases - before.bad_cases,
        instructions,
    )


@contextmanager
def throwaway_copy(project: Project) -> Iterator[Project]:
    with TemporaryDirectory(prefix="everglot-") as folder:
        project.workspace.copy_to(Path(folder))
        with Project(folder) as copy:
            yield copy
