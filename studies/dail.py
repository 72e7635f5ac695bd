"""The DAIL paper's experiments: its five methods both ways, its ablation, and the cold start's size."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from ..core.recipes import Method, Recipe
from ..core.segments import MAX_SEGMENT_CHARACTERS
from ..core.significance import paired_bootstrap
from ..sdk.methods import PAPER_SHOTS, recipe_for, starting_recipe
from ..sdk.project import Project
from . import dail_distributions, dail_instructions
from .evaluation import PAPER_METHODS, online_run
from .lab import Lab
from .options import Count, Several, StudyOptions
from .tables import Row, Table
from .trials import Trial, measured

Part = Literal["methods", "ablation", "cold-start", "transfer", "prompt-language", "distributions"]
_ONLINE = "dail, online"


class Options(StudyOptions):
    parts: Several[Part] = get_args(Part)
    online: bool = True
    """Also let `dail` learn as it translates, as in the paper, on a throwaway copy of the project."""
    sizes: Several[Count] = (10, 100, 1000)
    others: Several[Path] | None = None
    """Projects in other languages, to which the instruction is carried."""
    instruction: Annotated[str, Field(min_length=1, max_length=MAX_SEGMENT_CHARACTERS)] | None = None
    """In the language that is not English, asking for a translation into it."""


def run(lab: Lab, options: Options) -> list[Table]:
    lab.draw(PAPER_SHOTS)  # Refuses a pool that cannot fill the shots.
    parts, tables = options.parts, []
    with ExitStack() as projects:
        others = [lab.lent_by(projects.enter_context(Project(each))) for each in options.others or ()]
        ways = _Direction(lab, options.online), _Direction(lab.turned(), options.online)
        if "methods" in parts:
            tables += _method_tables(ways)
        if "ablation" in parts:
            rows = [row for way in ways for row in way.ablation()]
            tables.append(Table("Each part alone against zero-shot", rows))
        if "cold-start" in parts:
            rows = ways[0].cold_start(options.sizes)
            tables.append(Table("The size of the first pool", rows, over="Pairs"))
        if "transfer" in parts and ways[0].instruction:
            tables.append(dail_instructions.transfer(lab, ways[0].instruction, [ways[1].lab, *others]))
    if "prompt-language" in parts:
        tables += dail_instructions.prompt_language([way.lab for way in ways], options.instruction)
    if "distributions" in parts:
        tables += dail_distributions.fitted([way.lab for way in ways])
    return tables


def _method_tables(ways: Sequence["_Direction"]) -> list[Table]:
    ways[0].lab.notes.append("Unless online, dail is its retrieval with the first instruction.")
    divergences = [way.named(row) for way in ways for row in dail_distributions.divergences(way.methods)]
    return [
        Table("The five methods against zero-shot", [row for way in ways for row in way.method_rows()]),
        Table("DAIL against the best other method", [way.lead() for way in ways], "Gain"),
        Table("KL divergence of length ratios from the references'", divergences, "KL"),
    ]


class _Direction:
    def __init__(self, lab: Lab, online: bool) -> None:
        self.lab = lab
        self._is_online = online
        self._frozen = cache(self._run)

    def named(self, row: Row) -> Row:
        return dail_instructions.direction(self.lab) | row

    @cached_property
    def methods(self) -> dict[str, Trial]:
        trials: dict[str, Trial] = {method: self._frozen(method) for method in PAPER_METHODS}
        return trials | ({_ONLINE: self._online()} if self._is_online else {})

    @cached_property
    def instruction(self) -> str:
        return dail_instructions.rewritten(self.lab, self._frozen(Method.ZERO_SHOT))

    def method_rows(self) -> list[Row]:
        return [
            self.named({"Method": name})
            | measured(trial, self.methods[Method.ZERO_SHOT])
            | {"Tokens each": trial.tokens // len(trial.sources)}
            for name, trial in self.methods.items()
        ]

    def lead(self) -> Row:
        """The paper tests its method against the second best."""
        name = _ONLINE if self._is_online else Method.DAIL
        rival = max(PAPER_METHODS[:-1], key=lambda method: self.methods[method].chrf.value)
        chrf, bleu = (
            paired_bootstrap(self.methods[name].scores[metric], self.methods[rival].scores[metric])
            for metric in ("chrF++", "BLEU")
        )
        gains: Row = {"Gain": chrf, "p": chrf.p_value, "BLEU gain": bleu, "BLEU p": bleu.p_value}
        return self.named({"Method": name, "Against": rival} | gains)

    def ablation(self) -> list[Row]:
        zero_shot = self._frozen(Method.ZERO_SHOT)
        trials = {"zero-shot": zero_shot, "demonstrations": self._frozen(Method.DAIL)}
        if self.instruction:
            trials["rewritten instruction"] = dail_instructions.zero_shot(
                self.lab, "rewritten", self.instruction
            )
        return [self.named({"Part": name}) | measured(trial, zero_shot) for name, trial in trials.items()]

    def cold_start(self, sizes: Sequence[int]) -> list[Row]:
        lab, recipe = self.lab, self._recipe(Method.DAIL)
        pool, whole = lab.knowledge.pool, len(lab.knowledge.pool.trusted.pairs)
        trials = {0: self._frozen(Method.ZERO_SHOT)}
        for size in sorted({min(size, whole) for size in sizes}):
            # Each pool holds the smaller ones, and none of the project's own translations.
            knowledge = lab.knowledge.without(pool.pairs.keys() - {pair.id for pair in lab.draw(size)})
            trials[size] = lab.run(
                self.named({"Method": Method.DAIL, "Pairs": size}), recipe, knowledge=knowledge
            )
        return [{"Pairs": size} | measured(trial, trials[0]) for size, trial in trials.items()]

    def _recipe(self, method: Method) -> Recipe:
        """The method as it starts, in the study's template."""
        start = starting_recipe(self.lab.knowledge, method)
        parts = "shots", "retrieval", "ranks_self_pairs", "reasoning"
        return self.lab.recipe(**{part: getattr(start, part) for part in parts})

    def _run(self, method: Method) -> Trial:
        return self.lab.run(self.named({"Method": method}), self._recipe(method))

    def _online(self) -> Trial:
        lab = self.lab
        fresh: dict[str, Any] = {}

        def learn() -> dict[str, Any] | None:
            run = online_run(lab.project, lab.knowledge, Method.DAIL, lab.sources)
            note = f"filed {run.bad_cases:,} bad cases and adopted {len(run.instructions):,} instructions"
            fresh.update(outputs=run.outputs, tokens=run.usage.tokens, unanswered=run.unanswered, note=note)
            return None if run.unanswered else fresh

        found = lab.kept(("online", recipe_for(lab.knowledge, Method.DAIL)), learn) or fresh
        lab.notes.append(f"Online, into {lab.languages.target.name}, dail {found.pop('note')}.")
        return lab.scored(self.named({"Method": _ONLINE}), **found)
