"""Commands that add noise to text, and label the noise that it has."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.noise import NOISE_RATIO
from ..formats.text import read_lines, written_whole
from ..sdk.project import Project
from .options import HERE, AsJson, Folder, Reverse, json_line

TextFile = Annotated[str, Argument(help="One segment a line.")]
Output = Annotated[Path | None, Option("--output", "-o", metavar="OUT", help="The file to write.")]


def add_noise(
    file: TextFile,
    project: Folder = HERE,
    output: Output = None,
    kind: Annotated[str, Option(help="character, word or mixed.")] = "mixed",
    ratio: Annotated[float, Option(help="The share of the words to attack.")] = NOISE_RATIO,
    seed: Annotated[int | None, Option(metavar="N", help="The project's by default.")] = None,
    reverse: Reverse = False,
) -> None:
    """Add seeded synthetic noise to source text."""
    lines = Project(project).add_noise(read_lines(file), kind, ratio=ratio, seed=seed, reverse=reverse)
    _write(lines, output)


def label_noise(
    file: TextFile,
    project: Folder = HERE,
    output: Output = None,
    labels: Annotated[
        str | None, Option(metavar="FILE", help="A table of corrections, with the columns text and kinds.")
    ] = None,
    rules_only: Annotated[bool, Option("--rules-only", help="Ask no model.")] = False,
    reverse: Reverse = False,
    as_json: AsJson = False,
) -> None:
    """Label the natural noise in source text: by rules, then by a model."""
    from ..formats.spreadsheets import write_rows, write_table
    from ..sdk.noise import label_rows

    found = Project(project).label_noise(
        read_lines(file), labels=labels, rules_only=rules_only, reverse=reverse
    )
    if as_json:
        _write([json_line({"text": each.text, "kinds": each.kinds}) for each in found], output)
    elif output:
        write_table(output, label_rows(found))
    else:
        write_rows(sys.stdout.buffer, label_rows(found), ".tsv")


def _write(lines: list[str], output: Path | None) -> None:
    with written_whole(output) if output else nullcontext(sys.stdout) as file:
        file.writelines(f"{line}\n" for line in lines)
