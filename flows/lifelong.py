"""The lifelong loop as a flow: translate, judge, file, and optimize when due."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE

from ..core.phrasing import counted
from ..core.recipes import Method
from ..core.segments import as_segments
from ..formats.text import read_lines, written_whole
from ..sdk.project import Project
from ..sdk.translating import TranslationRun

T = TypeVar("T")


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


@flow(name="everglot-loop", persist_result=False)
def lifelong_flow(
    project: Path, input_file: Path, output_file: Path, method: str = "best", reverse: bool = False
) -> LoopSummary:
    """Translate a file, learning from each batch before the next."""
    sources, summary = read_lines(input_file), LoopSummary()
    with (
        Project(project) as opened,
        TranslationRun(opened.workspace, as_segments(sources), Method.named(method), reverse, True) as run,
        written_whole(output_file) as output,
    ):
        for batch in run.batches():
            translations = _step("translate, judge and file", partial(run.translate, batch))
            output.writelines(f"{each.line}\n" for each in translations)
            summary.segments += len(translations)
            summary.failed += sum(each.error is not None for each in translations)
            summary.pairs, summary.bad_cases = run.filed.pairs, run.filed.bad_cases
            optimize = partial(opened.improve_if_due, method=method, reverse=reverse)
            improvement = _step("optimize if due", optimize)
            if improvement and improvement.summary not in summary.improvements:
                summary.improvements.append(improvement.summary)
    get_run_logger().info("%s", summary)
    return summary


def _step(name: str, work: Callable[[], T]) -> T:
    """Run `work` as a task. It has no parameters, so Prefect neither copies nor keeps users' text."""

    @task(name=name, cache_policy=NO_CACHE, persist_result=False)
    def step() -> T:
        return work()

    return step()
