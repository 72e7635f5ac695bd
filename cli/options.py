"""Options and output that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

SOME_FAILED = 1
BAD_INPUT = 2
HERE = Path()

Folder = Annotated[Path, Option("--project", "-p", metavar="DIR", help="The project's folder.")]
MethodName = Annotated[
    str, Option("--method", metavar="M", help="best, draft, dail, icl, cot-icl, cot or zero-shot.")
]
Reverse = Annotated[bool, Option("--reverse", help="From the project's target language into its source.")]
AsJson = Annotated[bool, Option("--json", help="Write JSON.")]


def json_line(value: Any) -> str:
    # Many readers split lines at these three characters too, and JSON leaves them bare.
    breaks = {ord(mark): f"\\u{ord(mark):04x}" for mark in "\x85\u2028\u2029"}
    return json.dumps(value, ensure_ascii=False).translate(breaks)
