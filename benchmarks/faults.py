"""The targets for faults, against a mock on loopback. Name parts to run only those.

A part that met its targets is kept in results/faults; delete its file to run it again.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import faults_calls
import faults_kills
import faults_privacy
import faults_sharing
from tables import print_table

from everglot import friulian_sample

RESULTS = Path(__file__).parent / "results" / "faults"
PARTS = {"calls": faults_calls, "kills": faults_kills, "sharing": faults_sharing, "privacy": faults_privacy}


def run(name):
    """What the part did, and its faults, each of which should be 0."""
    path = RESULTS / f"{name}.json"
    if path.exists():
        return json.loads(path.read_text())
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, name)).mkdir()
        done, faults = PARTS[name].measure(folder, friulian_sample())
    if not any(faults.values()):
        path.write_text(json.dumps([done, faults]))
    return done, faults


def main():
    RESULTS.mkdir(parents=True, exist_ok=True)
    is_missed = False
    for name in sys.argv[1:] or PARTS:
        done, faults = run(name)
        rows = [
            *((what, figure, "") for what, figure in done.items()),
            *((*fault, 0) for fault in faults.items()),
        ]
        print_table(PARTS[name].__doc__.partition("\n")[0], ["", "Measured", "Target"], rows)
        is_missed |= any(faults.values())
    sys.exit(is_missed)


if __name__ == "__main__":
    main()
