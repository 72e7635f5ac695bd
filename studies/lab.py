"""The lab: where a study runs its grid through the pipeline, blind to the test set, and never twice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..core.errors import InputError, ModelUnavailableError
from ..core.languages import LanguagePair
from ..core.pairs import Pair
from ..core.progress import batches
from ..core.recipes import Recipe, Template
from ..core.segments import fingerprint
from ..prompts import first_instruction
from ..sdk.knowledge import Knowledge
from ..sdk.pipeline import Pipeline
from ..sdk.project import Project
from ..sdk.workspace import Workspace
from .held_out import blinded, held_out_count, sampled
from .options import StudyOptions
from .scoring import scores
from .tables import Row, described
from .trials import Trial

_PROMPT_PARTS = {"template", "line_break", "prompt_language", "completion", "beams"}
Task = tuple[str, tuple[Pair, ...] | None]


@dataclass(frozen=True)
class Lab:
    project: Project
    options: StudyOptions
    sources: Sequence[str]
    references: Sequence[str]
    reverse: bool
    trials: list[Trial] = field(default_factory=list)
    """All that were run, to be saved."""
    notes: list[str] = field(default_factory=list)
    """What a reader of the tables must know."""
    host: Project | None = None
    """The project whose model is studied, where `project` only lends its pairs."""

    @property
    def seed(self) -> int:
        return self._host.settings.seed if self.options.seed is None else self.options.seed

    @property
    def languages(self) -> LanguagePair:
        return self.project.workspace.languages.turned(self.reverse)

    @property
    def _host(self) -> Project:
        return self.host or self.project

    @cached_property
    def knowledge(self) -> Knowledge:
        return blinded(self.project.workspace.knowledge(self.reverse), self.sources, self.references)

    def turned(self) -> "Lab":
        """The same test set in the other direction."""
        return replace(self, sources=self.references, references=self.sources, reverse=not self.reverse)

    def lent_by(self, project: Project) -> "Lab":
        """This model on pairs held out from another project, turned to share a side if it can."""
        ours, theirs = self.languages, project.workspace.languages
        reverse = theirs.source == ours.target or theirs.target == ours.source
        knowledge = project.workspace.knowledge(reverse)
        tests = sampled(knowledge.pool.trusted.pairs, held_out_count(knowledge, len(self.sources)), self.seed)
        sources, references = [pair.source for pair in tests], [pair.target for pair in tests]
        return replace(
            self, project=project, host=self._host, sources=sources, references=references, reverse=reverse
        )

    def recipe(self, **changes: Any) -> Recipe:
        """Zero-shot, but for the changes. Templates A to F carry no instruction, as in their paper."""
        fixed, asked = (
            each.model_dump(include=_PROMPT_PARTS, exclude_none=True)
            for each in (self._host.settings.recipe, self.options)
        )
        parts = fixed | asked | changes
        is_chat = parts.get("template", Template.CHAT) == Template.CHAT
        return replace(Recipe(first_instruction(self.languages) if is_chat else ""), **parts)

    def draw(self, count: int, number: object = 0, pairs: Sequence[Pair] | None = None) -> list[Pair]:
        """The numbered random sample of the pool, or of other pairs."""
        pairs = self.knowledge.pool.trusted.pairs if pairs is None else pairs
        if len(pairs) < count:
            raise InputError(f"The study needs {count:,} pairs beside its test set, but has {len(pairs):,}.")
        return sampled(pairs, count, (self.seed, number))

    def run(
        self,
        setting: Row,
        recipe: Recipe,
        demonstrations: Sequence[Sequence[Pair]] | None = None,
        *,
        sources: Sequence[str] | None = None,
        references: Sequence[str] | None = None,
        knowledge: Knowledge | None = None,
    ) -> Trial:
        """One cell of the grid. `demonstrations` gives each source's own, in place of the recipe's."""
        sources, knowledge = sources or self.sources, knowledge or self.knowledge
        shown = [tuple(pairs) for pairs in demonstrations] if demonstrations else [None] * len(sources)
        results = self._translated(setting, recipe, list(zip(sources, shown, strict=True)), knowledge)
        return self.scored(
            setting,
            [result[0] if result else "" for result in results],
            sources=sources,
            references=references,
            recipe=recipe,
            demonstrations=demonstrations,
            tokens=sum(result[1] for result in results if result),
            unanswered=results.count(None),
        )

    def run_with(self, setting: Row, pairs: Sequence[Pair], **changes: Any) -> Trial:
        """A cell in which every source gets the same demonstrations."""
        return self.run(setting, self.recipe(shots=len(pairs), **changes), [pairs] * len(self.sources))

    def scored(
        self,
        setting: Row,
        outputs: Sequence[str],
        *,
        sources: Sequence[str] | None = None,
        references: Sequence[str] | None = None,
        **details: Any,
    ) -> Trial:
        """Score outputs and keep them with the study's trials."""
        sources, references = sources or self.sources, references or self.references
        found = scores(
            self._host.workspace, sources, outputs, references, self.languages.target, self.options.comet
        )
        self.trials.append(Trial(setting, sources, references, outputs, found, **details))
        return self.trials[-1]

    def kept(self, key: object, compute: Callable[[], Any]) -> Any:
        """The JSON value of a costly step, worked out once for this model, pool, settings and test set."""
        scope = (
            _conditions(self.project.workspace, self.knowledge),
            self.seed,
            self.sources,
            self.references,
            key,
        )
        with self.project.workspace.spending.batch(None):
            return self.project.workspace.memo.one(scope, compute)

    def _translated(
        self, setting: Row, recipe: Recipe, tasks: Sequence[Task], knowledge: Knowledge
    ) -> list[tuple[str, int] | None]:
        """Each task's output and tokens; None, which is not kept, where the model gave no reply."""
        workspace = self._host.workspace
        pipeline = Pipeline(knowledge, recipe, judged=False, model=workspace.roles.translator)
        errors: list[str] = []

        def translate(missing: Sequence[Task]) -> list[tuple[str, int] | None]:
            shown = None if missing[0][1] is None else [pairs or () for _, pairs in missing]
            translations = pipeline.run([source for source, _ in missing], shown)
            errors.extend(str(each.error) for each in translations if each.unanswered)
            return [
                None if each.unanswered else (each.scored_text, each.usage.tokens) for each in translations
            ]

        results, scope = [], fingerprint(_conditions(workspace, knowledge), recipe)
        for batch in batches(described(setting), len(tasks)):
            with workspace.spending.batch(None):
                results += workspace.memo.each(scope, tasks[batch], translate)
            if not any(results):
                raise ModelUnavailableError(errors[0])
        return results


def _conditions(workspace: Workspace, knowledge: Knowledge) -> object:
    """All that a translation depends on, beside its recipe."""
    settings = workspace.settings
    names = settings.model, settings.scorer, settings.draft_model, settings.teacher, settings.optimizer
    models = [workspace.roles.identity(name) for name in names if name]
    own = [(pair.source, pair.target) for pair in knowledge.pool.own()]
    return "study", models, settings.of_translations(), knowledge.languages, knowledge.state, own
