"""Commands that translate, judge and evaluate."""

import sys
from contextlib import nullcontext
from typing import Annotated

from typer import Argument, Exit, Option

from ..core.progress import tell
from ..core.translations import Translation, Via
from ..formats.text import read_aligned, read_lines, written_whole
from ..sdk.project import Project
from ..studies import evaluation
from .options import HERE, SOME_FAILED, AsJson, Folder, MethodName, Reverse, json_line

_REMARKS_SHOWN = 20


def translate(
    file: Annotated[str, Argument(help="One segment a line; - is standard input.")],
    project: Folder = HERE,
    output: Annotated[str, Option("--output", "-o", metavar="OUT", help="A file to write.")] = "-",
    method: MethodName = "best",
    reverse: Reverse = False,
    learn: Annotated[bool, Option(help="File each translation as good or bad.")] = True,
    drafts: Annotated[str | None, Option(metavar="FILE", help="Drafts to revise, line by line.")] = None,
    as_json: AsJson = False,
) -> None:
    """Translate a text file, line by line."""
    opened = Project(project)
    sources, given = read_aligned(file, drafts) if drafts else (read_lines(file), None)
    translations = opened.stream(sources, method=method, reverse=reverse, learn=learn, drafts=given)
    failed = doubtful = 0
    with nullcontext(sys.stdout) if output == "-" else written_whole(output) as results:
        for number, each in enumerate(translations, 1):
            print(json_line(each.to_json()) if as_json else each.line, file=results, flush=output == "-")
            if not each.accepted and failed + doubtful < _REMARKS_SHOWN:
                tell(f"Line {number} {_remark(each)}")
            failed += each.error is not None
            doubtful += each.error is None and not each.accepted
    if failed or doubtful:
        tell(
            f"Of {len(sources):,} lines, {failed:,} failed and {doubtful:,} are doubtful; --json marks each."
        )
    if failed:
        raise Exit(SOME_FAILED)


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
    )
    print(json_line(comparison.to_json()) if as_json else comparison)
    if any(result.run.unanswered for result in comparison.results.values()):
        raise Exit(SOME_FAILED)
