"""The command that shows and edits the glossary."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

from ..core.errors import InputError
from ..core.progress import tell
from ..sdk.project import Project
from .options import HERE, AsJson, Folder, Reverse, json_line


def glossary(
    project: Folder = HERE,
    keep: Annotated[
        list[str] | None, Option(metavar="TERM", help="Never translate this. May be repeated.")
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="TERM", help="Remove this source term. May be repeated.")
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Remove every term.")] = False,
    reverse: Reverse = False,
    as_json: AsJson = False,
) -> None:
    """List the glossary, or change it. `everglot add FILE --glossary` fills it."""
    if sum(map(bool, (keep, remove, clear))) > 1:
        raise InputError("Give only one of --keep, --remove and --clear.")
    own = Project(project).glossary
    if keep or remove or clear:
        changed = own.keep(keep) if keep else own.remove(remove, reverse) if remove else own.clear()
        print(json_line(asdict(changed)) if as_json else changed)
        return
    terms = own.terms(reverse)
    if not terms:
        tell("The glossary is empty; run `everglot add FILE --glossary`.")
    for term in terms:
        print(json_line(asdict(term)) if as_json else term)
