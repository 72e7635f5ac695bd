"""A run of translation: batches through the pipeline, recorded as they finish, and resumed if cut short."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Self

from ..core.collector import seldom_collected
from ..core.errors import BudgetError, InputError
from ..core.progress import BATCH, batches, following
from ..core.recipes import Method, Recipe
from ..core.segments import Segment, fingerprint
from ..core.translations import Translation
from .improving import improve_if_due
from .learning import Filed, learn
from .methods import recipe_for
from .pipeline import Pipeline
from .spending import Account
from .workspace import Workspace

# The paper learns after every sentence. Small batches come close, and still fill a model's batch.
_PAPER_BATCH = 25
# A batch waits for its slowest call, so a long job takes larger ones.
_LARGEST_BATCH = 512
_FEWEST_BATCHES = 10


class TranslationRun:
    """Use it in a `with` block that also delivers the results.

    If the block does not end well, or a segment failed, a later run of the same segments pays only for
    what is missing.
    """

    def __init__(
        self,
        workspace: Workspace,
        segments: Sequence[Segment],
        method: Method,
        reverse: bool = False,
        learn: bool = False,
    ) -> None:
        self._has_drafts = any(segment.draft for segment in segments)
        if self._has_drafts and method is not Method.BEST:
            raise InputError(f"The method {method} takes no drafts; only best does.")
        self.segments = segments
        self.filed = Filed()
        self._workspace = workspace
        self._learn = learn
        self._track = workspace.track(method, reverse)
        self._account = Account(workspace.record, "translate", self._track)
        self._journal = workspace.record.journal
        shape = workspace.roles.identity(self._track.model), workspace.settings.of_translations()
        terms = workspace.record.glossary.state()
        self._job = fingerprint(self._track, learn, shape, terms, reduce(fingerprint, segments, ""))
        self._is_incomplete = False

    def __enter__(self) -> Self:
        self._journal.rename(self._ended_job(), self._job)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            return
        if self._is_incomplete:
            self._journal.rename(self._job, self._ended_job())
        else:
            self._journal.close(self._job)

    def __iter__(self) -> Iterator[Translation]:
        for batch in self.batches():
            yield from self.translate(batch)
            # Rewriting is part of the paper's method. `best` spends on experiments only when asked to.
            if self._is_paper:
                improve_if_due(self._workspace, self._track.method, self._track.reverse)

    def batches(self) -> Iterator[slice]:
        return batches("Translating", len(self.segments), self._batch_size)

    def recipe(self) -> Recipe:
        knowledge = self._workspace.knowledge(self._track.reverse)
        return recipe_for(knowledge, self._track.method, self._has_drafts)

    @seldom_collected()
    def translate(self, batch: slice) -> list[Translation]:
        """One batch, with the pool and the recipe as they stand now."""
        positions = range(len(self.segments))[batch]
        done = self.finished(positions)
        if todo := [position for position in positions if position not in done]:
            pipeline = Pipeline(self._workspace.knowledge(self._track.reverse), self.recipe())
            pipeline.foresee([self.segments[i] for i in todo])
            pipeline.foresee(self.segments[following(batch, len(self.segments), self._batch_size)])
            try:
                done |= self._pay_for(pipeline, todo)
            except BudgetError:
                # By the next run the prompts may have changed, so the replies in hand are used now.
                for position in todo:
                    with suppress(BudgetError):
                        self._pay_for(pipeline, [position])
                raise
        return [done[position] for position in positions]

    def finished(self, positions: Sequence[int]) -> dict[int, Translation]:
        """What an earlier run left, less the segments that a person has translated since."""
        saved = self._journal.find(self._job, map(str, positions), Translation)
        done = {int(position): translation for position, translation in saved.items()}
        if not (done and self.recipe().reuse):
            return done
        knowledge = self._workspace.knowledge(self._track.reverse)
        return {
            position: translation
            for position, translation in done.items()
            if knowledge.remembered(self.segments[position]) in (None, translation.target)
        }

    def record(self, translations: Mapping[int, Translation], *, charge: bool = False) -> None:
        """Save translations by position, and file them if learning. `charge` adds calls made elsewhere."""
        record, run = self._workspace.record, self._account.run
        with record.database.transaction():
            record.runs.note(run, translations.values())
            self._journal.keep(
                self._job, {str(i): each for i, each in translations.items() if not each.error}
            )
            if charge:
                for each in translations.values():
                    record.runs.charge(run, each.usage)
            if self._learn:
                self.filed += learn(self._workspace, translations.values())
        self._is_incomplete |= any(each.error for each in translations.values())

    @property
    def _is_paper(self) -> bool:
        return self._learn and self._track.method is Method.DAIL

    @property
    def _batch_size(self) -> int:
        usual = min(max(len(self.segments) // _FEWEST_BATCHES, BATCH), _LARGEST_BATCH)
        return _PAPER_BATCH if self._is_paper else usual

    def _pay_for(self, pipeline: Pipeline, positions: Sequence[int]) -> dict[int, Translation]:
        with self._workspace.spending.batch(self._account):
            fresh = dict(zip(positions, pipeline.run([self.segments[i] for i in positions]), strict=True))
            self.record(fresh)
        return fresh

    def _ended_job(self) -> str:
        """A job that reached its last segment is resumed only while the project knows nothing new."""
        record = self._workspace.record
        current = record.history.current(self._track)
        knowledge = self._workspace.knowledge(self._track.reverse)
        return fingerprint(self._job, knowledge.state, current and current.version)
