"""Options and output that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..formats.text import json_line as json_line

SOME_FAILED = 1
BAD_INPUT = 2
HERE = Path()

Folder = Annotated[Path, Option("--project", "-p", metavar="DIR", help="The project's folder.")]
MethodName = Annotated[
    str, Option("--method", metavar="M", help="best, draft, dail, icl, cot-icl, cot or zero-shot.")
]
Reverse = Annotated[bool, Option("--reverse", help="From the project's target language into its source.")]
AsJson = Annotated[bool, Option("--json", help="Write JSON.")]
