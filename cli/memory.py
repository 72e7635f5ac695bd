"""Commands that list, remove and export a project's pairs."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from ..core.errors import InputError
from ..core.phrasing import counted
from ..core.progress import tell
from ..formats.text import STANDARD_INPUT, json_line
from ..sdk.project import Project
from .options import HERE, AsJson, Folder, Reverse

OfImport = Annotated[
    str | None, Option("--import", metavar="N|FILE", help="An import's number, or its file's name.")
]
OfOrigin = Annotated[str | None, Option("--origin", help="Only human, teacher or self pairs.")]
_PAIR_FIELDS = ("id", "source", "target", "origin", "context")


def pairs(
    search: Annotated[str, Argument(help="Text that either side or the context contains.")] = "",
    project: Folder = HERE,
    origin: OfOrigin = None,
    added_by: OfImport = None,
    as_json: AsJson = False,
) -> None:
    """List or search the pairs."""
    found = Project(project).memory.pairs(search, origin=origin, added_by=added_by)
    for pair in found:
        fields = {name: getattr(pair, name) for name in _PAIR_FIELDS}
        print(json_line(fields) if as_json else "\t".join(" ".join(str(f).split()) for f in fields.values()))
    tell(f"{counted(len(found), 'pair')}.")


def imports(project: Folder = HERE, as_json: AsJson = False) -> None:
    """List what each `add` brought in."""
    found = Project(project).memory.imports()
    if not found:
        tell("Nothing has been added yet.")
    for each in found:
        held = [counted(each.pairs, "pair")] * bool(each.pairs or not each.texts)
        held += [f"{each.superseded:,} superseded"] * bool(each.superseded)
        held += [f"{counted(each.texts, 'line')} of text"] * bool(each.texts)
        print(
            json_line(asdict(each))
            if as_json
            else f"{each.id}\t{each.created}\t{each.name}\t{', '.join(held)}"
        )


def remove(
    ids: Annotated[list[int] | None, Argument(help="Pairs' numbers, as `pairs` shows them.")] = None,
    project: Folder = HERE,
    added_by: OfImport = None,
    search: Annotated[str, Option(metavar="TEXT", help="Every pair that `pairs TEXT` shows.")] = "",
    origin: OfOrigin = None,
) -> None:
    """Remove pairs or a whole import, and what was learned from them."""
    is_filtered = bool(search.strip() or origin)
    if bool(ids) == (is_filtered or added_by is not None):
        raise InputError("Name what to remove: either pairs' numbers, or --import, --search or --origin.")
    memory = Project(project).memory
    if added_by is not None and not is_filtered:
        print(memory.remove_import(added_by))
    else:
        print(memory.remove(ids or memory.pairs(search, origin=origin, added_by=added_by)))


def export(
    project: Folder = HERE,
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="The file to write; by default, standard output.")
    ] = STANDARD_INPUT,
    format: Annotated[
        str | None, Option(metavar="F", help="tmx, tsv, csv, xlsx or jsonl; by default OUT's suffix, or tsv.")
    ] = None,
    lexicon: Annotated[bool, Option("--lexicon", help="The learned words, not the pairs.")] = False,
    reverse: Reverse = False,
) -> None:
    """Write the memory, with each pair's origin, or the lexicon."""
    count = Project(project).export(output, format=format, lexicon=lexicon, reverse=reverse)
    tell(f"Exported {counted(count, 'row' if lexicon else 'pair')}.")
