"""Commands that translate, judge and evaluate."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ..core.phrasing import counted
from ..core.progress import tell
from ..core.recipes import Method
from ..core.translations import Translation, Via
from ..formats.text import read_aligned, suffix_of, written_whole_bytes
from ..sdk.project import Project
from ..studies import evaluation
from .options import HERE, SOME_FAILED, AsJson, Folder, MethodName, Reverse, json_line

if TYPE_CHECKING:
    from ..sdk.files import Placed

_REMARKS_SHOWN = 20


def translate(
    file: Annotated[
        str, Argument(help="Text of one segment a line, Markdown, PO, XLIFF or a table; - is standard input.")
    ],
    project: Folder = HERE,
    output: Annotated[str, Option("--output", "-o", metavar="OUT", help="A file to write.")] = "-",
    method: MethodName = "best",
    reverse: Reverse = False,
    learn: Annotated[bool, Option(help="File each translation as good or bad.")] = True,
    drafts: Annotated[str | None, Option(metavar="FILE", help="Drafts to revise, line by line.")] = None,
    paragraphs: Annotated[
        bool, Option("--paragraphs", help="The text is wrapped, with blank lines between paragraphs.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only estimate the calls, tokens and cost.")] = False,
    as_json: AsJson = False,
) -> None:
    """Translate what a file lacks, into the same format."""
    from ..formats.documents import check_output
    from ..formats.passages import Layout
    from ..sdk.files import FileSummary, open_file
    from ..sdk.translating import TranslationRun

    folder = Project(project)
    opened = open_file(
        folder.workspace, file, method=method, reverse=reverse, paragraphs=paragraphs, drafts=drafts
    )
    if dry_run:
        estimate = folder.estimate(opened.segments, method=method, reverse=reverse)
        print(json_line(estimate.to_json()) if as_json else estimate)
        return
    is_lines = opened.document.layout is Layout.LINES
    only_json = as_json and (is_lines or output == "-" or suffix_of(output) in (".json", ".jsonl"))
    if not only_json:
        check_output(file, output)
    summary = FileSummary()

    def reported(results: Iterable["Placed"], show_json: Callable[[bytes], object]) -> Iterator["Placed"]:
        for placed in summary.counting(results):
            each = placed.translation
            if as_json:
                show_json(
                    f"{json_line(each.to_json() | ({} if is_lines else {'place': placed.place}))}\n".encode()
                )
            if not each.accepted and summary.failed + summary.doubtful <= _REMARKS_SHOWN:
                tell(f"{placed.place} {_remark(each)}")
            yield placed

    with (
        TranslationRun(folder.workspace, opened.segments, Method.named(method), reverse, learn) as run,
        nullcontext(None) if output == "-" else written_whole_bytes(output) as target,
    ):
        write = target.write if target else _show
        for data in opened.written(reported(opened.placed(run), write if only_json else _show)):
            if not only_json:
                write(data)
    if not summary.segments:
        tell(f"{file} lacks no translation.")
    if summary.failed or summary.doubtful:
        tell(
            f"Of {counted(summary.segments, 'line' if is_lines else 'segment')}, {summary.failed:,} failed"
            f" and {summary.doubtful:,} are doubtful; --json marks each."
        )
    if summary.failed:
        raise Exit(SOME_FAILED)


def _show(data: bytes) -> None:
    """As bytes, since a file keeps its own encoding and line ends."""
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _remark(translation: Translation) -> str:
    if translation.error:
        return f"failed: {translation.error}"
    reasons = ", ".join(translation.reasons)
    if translation.via is Via.DRAFT and translation.model:
        return f"is the draft, since the model's output was unusable ({reasons})."
    return f"is doubtful ({reasons})."


def judge(
    source_file: str,
    translation_file: str,
    project: Folder = HERE,
    method: MethodName = "best",
    reverse: Reverse = False,
    as_json: AsJson = False,
) -> None:
    """Score translations without references, and name their faults."""
    judged = Project(project).judge(
        *read_aligned(source_file, translation_file), method=method, reverse=reverse
    )
    for each in judged:
        verdict = "accepted" if each.accepted else f"rejected\t{', '.join(each.reasons)}"
        print(json_line(each.to_json()) if as_json else f"{each.score:.3f}\t{verdict}")
    if any(each.verdict and not each.verdict.fitted for each in judged):
        tell("The project has too few trusted pairs to fit the judge, so it looked only for gross faults.")


def evaluate(
    source_file: str,
    reference_file: str,
    project: Folder = HERE,
    methods: Annotated[
        str | None, Option(metavar="M,M", help="All by default; the first is the baseline.")
    ] = None,
    reverse: Reverse = False,
    online: Annotated[bool, Option("--online", help="Learn while translating, on a throwaway copy.")] = False,
    comet: Annotated[
        bool, Option("--comet", help="Also score with COMET, which is installed apart.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare methods on a test set."""
    test_set = read_aligned(source_file, reference_file)
    comparison = evaluation.evaluate(
        Project(project),
        *test_set,
        methods=methods.split(",") if methods else None,
        reverse=reverse,
        online=online,
        comet=comet,
    )
    print(json_line(comparison.to_json()) if as_json else comparison)
    if any(result.run.unanswered for result in comparison.results.values()):
        raise Exit(SOME_FAILED)
