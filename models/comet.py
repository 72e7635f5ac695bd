"""COMET and COMET-QE, through the `comet-score` command.

The package unbabel-comet needs older releases of numpy and transformers than Everglot does, so it lives in an
environment of its own.
"""

import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.errors import InputError, ModelError

COMET = "Unbabel/wmt22-comet-da"
COMET_QE = "Unbabel/wmt20-comet-qe-da"
_COMMAND = "comet-score"
_FLAGS = ("--sources", "--translations", "--references")


def is_installed() -> bool:
    return shutil.which(_COMMAND) is not None


def check_installed() -> None:
    if not is_installed():
        raise InputError(f"COMET needs the command {_COMMAND}; run `pipx install unbabel-comet`.")


def score(model: str, rows: Sequence[tuple[str, ...]]) -> list[float]:
    """A score for each source and translation, with its reference if the model takes one."""
    check_installed()
    with TemporaryDirectory(prefix="everglot-") as folder:
        saved = Path(folder, "scores.json")
        command = [_COMMAND, "--model", model, "--to_json", str(saved), "--quiet", "--only_system"]
        for flag, texts in zip(_FLAGS, zip(*rows, strict=True), strict=False):
            path = Path(folder, flag.lstrip("-"))
            path.write_text("".join(" ".join(text.split()) + "\n" for text in texts), encoding="utf-8")
            command += [flag, str(path)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2].rstrip(".")
            raise ModelError(f"{_COMMAND} could not score with {model} ({cause}).")
        (lines,) = json.loads(saved.read_text(encoding="utf-8")).values()
    return [float(line["COMET"]) for line in lines]
