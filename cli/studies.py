"""The command that runs a study."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from ..core.errors import InputError
from ..core.progress import tell
from ..formats.text import read_aligned
from ..sdk.project import Project
from ..studies import running
from ..studies.catalogue import STUDIES
from .options import HERE, SOME_FAILED, AsJson, Folder, Reverse, json_line


def study(
    name: Annotated[str | None, Argument(help="Without a name, the studies are listed.")] = None,
    source_file: Annotated[str | None, Argument(help="By default, pairs are held out from the pool.")] = None,
    reference_file: Annotated[str | None, Argument()] = None,
    project: Folder = HERE,
    sentences: Annotated[int | None, Option(metavar="N", help="How many to test on; 100 by default.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The project's by default.")] = None,
    reverse: Reverse = False,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="An option of the study; a list has commas."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="Where to save it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run one of the papers' experiments on your own model and data."""
    if name is None:
        summaries = {name: each.summary for name, each in STUDIES.items()}
        listing = "\n".join(f"{name:<13}{summary}" for name, summary in summaries.items())
        print(json_line(summaries) if as_json else listing)
        return
    if source_file and not reference_file:
        raise InputError("A test set needs both a source file and a reference file.")
    sources, references = (
        read_aligned(source_file, reference_file) if source_file and reference_file else (None, None)
    )
    given = {"sentences": sentences, "seed": seed, "reverse": reverse or None}
    options = _parsed(settings or []) | {key: value for key, value in given.items() if value is not None}
    findings = running.study(Project(project), name, sources, references, output=output, **options)
    print(json_line(findings.to_json()) if as_json else findings)
    tell(f"Saved in {findings.folder}")
    if findings.unanswered:
        raise Exit(SOME_FAILED)


def _parsed(settings: list[str]) -> dict[str, Any]:
    options = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in ("project", "name", "sources", "references", "output"):
            raise InputError(f"--set takes an option of the study as KEY=VALUE, not {setting!r}.")
        options[key] = value
    return options
