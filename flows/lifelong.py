"""The lifelong loop as a flow: translate, judge, file, and optimize when due."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from prefect import flow, get_run_logger

from ..core.phrasing import counted
from ..core.translations import Translation
from ..sdk.files import translate_file
from ..sdk.project import Project
from ..sdk.translating import TranslationRun
from .steps import discreet, step


@dataclass
class LoopSummary:
    segments: int = 0
    failed: int = 0
    pairs: int = 0
    bad_cases: int = 0
    improvements: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = (
            f"Translated {self.segments - self.failed:,} of {self.segments:,} segments;"
            f" filed {counted(self.pairs, 'pair')} and {counted(self.bad_cases, 'bad case')}."
        )
        return "\n".join([counts, *self.improvements])


@dataclass
class Loop:
    """The steps that the flow on one machine shares with the one on Ray."""

    project: Project
    method: str
    reverse: bool
    summary: LoopSummary = field(default_factory=LoopSummary)

    def translate(
        self,
        file: Path,
        output: Path,
        paragraphs: bool,
        drive: Callable[[TranslationRun], Iterable[Translation]],
    ) -> None:
        done = translate_file(
            self.project.workspace,
            file,
            output,
            method=self.method,
            reverse=self.reverse,
            learn=True,
            paragraphs=paragraphs,
            drive=drive,
        )
        self.summary = LoopSummary(
            done.segments, done.failed, done.filed.pairs, done.filed.bad_cases, self.summary.improvements
        )

    def optimize_if_due(self) -> None:
        if self.project.is_due(method=self.method, reverse=self.reverse):
            optimize = partial(self.project.improve_if_due, method=self.method, reverse=self.reverse)
            improvement = step("optimize", optimize)
            if improvement and improvement.summary not in self.summary.improvements:
                self.summary.improvements.append(improvement.summary)


@flow(name="everglot-loop", persist_result=False)
@discreet
def lifelong_flow(
    project: Path,
    input_file: Path,
    output_file: Path,
    method: str = "best",
    reverse: bool = False,
    paragraphs: bool = False,
) -> LoopSummary:
    """Translate a file, learning from each batch before the next."""

    def batch_by_batch(run: TranslationRun) -> Iterator[Translation]:
        for batch in run.batches():
            translations = step("translate, judge and file", partial(run.translate, batch))
            loop.optimize_if_due()
            yield from translations

    with Project(project) as opened:
        loop = Loop(opened, method, reverse)
        loop.translate(input_file, output_file, paragraphs, batch_by_batch)
    get_run_logger().info("%s", loop.summary)
    return loop.summary
