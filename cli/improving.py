"""Commands that run the loop and show what it has done."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..core.errors import InputError
from ..formats.text import read_lines
from ..sdk.project import Project
from .options import HERE, SOME_FAILED, AsJson, Folder, MethodName, Reverse, json_line


def loop(
    file: Annotated[Path, Argument(help="One segment a line.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="The file to write.")],
    project: Folder = HERE,
    method: MethodName = "best",
    reverse: Reverse = False,
) -> None:
    """Translate, judge, file and optimize when due, as a Prefect flow."""
    # Bad input is refused here, before a Prefect server is started for it.
    read_lines(file)
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"Cannot write {output}; name a file in a folder that exists.")
    Project(project).check(method, reverse=reverse)
    from ..flows import lifelong_flow

    summary = lifelong_flow(project.resolve(), file.resolve(), output.resolve(), method, reverse)
    print(summary)
    if summary.failed:
        raise Exit(SOME_FAILED)


def improve(
    project: Folder = HERE, method: MethodName = "best", reverse: Reverse = False, as_json: AsJson = False
) -> None:
    """Run one round of the optimizer."""
    improvement = Project(project).improve(method=method, reverse=reverse)
    print(json_line(asdict(improvement)) if as_json else improvement)


def history(
    project: Folder = HERE, method: MethodName = "best", reverse: Reverse = False, as_json: AsJson = False
) -> None:
    """Show the recipes that were adopted, with their evidence."""
    for proposal in Project(project).history(method, reverse=reverse):
        if as_json:
            print(json_line(asdict(proposal)))
        elif proposal.version:
            print(f"Version {proposal.version} ({proposal.created} UTC): {proposal.recipe.instruction}")
            print("   ", json_line(proposal.evidence))


def rollback(
    version: Annotated[int | None, Argument(help="By default, the one before the present.")] = None,
    project: Folder = HERE,
    method: MethodName = "best",
    reverse: Reverse = False,
) -> None:
    """Restore an earlier recipe."""
    print(f"Restored: {Project(project).rollback(version, method=method, reverse=reverse).instruction}")
