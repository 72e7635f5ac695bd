"""Commands that make, describe and repair a project."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.phrasing import printable, spending
from ..sdk.project import Project
from ..sdk.settings import DEFAULT_MODEL
from ..studies import report as reporting
from .options import HERE, AsJson, Folder, Reverse, json_line


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    source: Annotated[str, Option(help="A code such as fur_Latn or fur, or an English name.")],
    target: Annotated[str, Option(help="The other language.")],
    model: Annotated[str, Option(help="local/NAME from Hugging Face, or a LiteLLM name.")] = DEFAULT_MODEL,
    api_base: Annotated[str | None, Option(metavar="URL", help="The model's server.")] = None,
) -> None:
    """Make a project."""
    settings = Project.create(folder, source, target, model=model, api_base=api_base).settings
    print(f"Made {folder}: {settings.source} to {settings.target} with {settings.model}.")


def status(project: Folder = HERE, reverse: Reverse = False, as_json: AsJson = False) -> None:
    """Show the project's pairs, bad cases and recipe."""
    found = Project(project).status(reverse=reverse)
    if as_json:
        print(json_line(asdict(found)))
        return
    print(f"{found.source} to {found.target} with {found.model}")
    print("Pairs:", ", ".join(f"{count:,} {origin}" for origin, count in found.pairs.items()))
    print(f"Terms: {found.terms:,}")
    print(f"Bad cases: {found.bad_cases:,}")
    print(f"Recipe {found.recipe.version}: {printable(found.recipe.instruction)}\n    {found.recipe.grounds}")
    print(f"Used: {spending(found.usage)}")


def report(
    project: Folder = HERE,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="OUT", help="By default, report.html in the project.")
    ] = None,
) -> None:
    """Write one HTML page on quality, cost, history, gates and bad cases."""
    print(f"Wrote {reporting.report(Project(project), output)}.")


def reindex(project: Folder = HERE) -> None:
    """Rebuild the vector index and the lexicon from the record."""
    Project(project).reindex()
    print("Rebuilt the index and the lexicon.")
