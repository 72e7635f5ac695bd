"""A long file against a server that fails one call in five: is every line right and in place?"""

import random
import subprocess
import sys
import time
from collections import Counter

from mock_server import Mishap, MockServer, failure

from everglot import Project

SEGMENTS = 10_000
FAILING = 0.2
TIMEOUT = 2
FAULTS = {
    "429": failure(429, **{"Retry-After": 0.1}),
    "500": failure(500),
    "hang": Mishap.HANG,
    "broken JSON": Mishap.BROKEN_JSON,
    "dropped": Mishap.DROP,
}


def numbered(pairs, numbers):
    """As many distinct pairs as are wanted, from a few."""
    return [(f"{n}. {pairs[n % len(pairs)][0]}", f"{n}. {pairs[n % len(pairs)][1]}") for n in numbers]


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def measure(folder, pool):
    """With the default settings, but for a time-out short enough to wait for."""
    rows, dice, calls = numbered(pool[:60], range(SEGMENTS)), random.Random(0), Counter()
    with MockServer(rows) as server:
        reply = server.reply

        def unreliable(path, body, headers):
            fault = dice.choice(list(FAULTS)) if dice.random() < FAILING else None
            calls[fault] += 1
            return FAULTS[fault] if fault else reply(path, body, headers)

        server.reply = unreliable
        settings = {"model": "hosted_vllm/mock", "api_base": server.url, "timeout": TIMEOUT}
        with Project.create(folder / "project", "fur_Latn", "eng_Latn", **settings) as project:
            project.add_pairs(pool[60:])
        file, output = write_lines(folder / "in.txt", (source for source, _ in rows)), folder / "out.txt"
        command = [
            sys.executable,
            "-c",
            "from everglot.cli import main; main()",
            "translate",
            file,
            "-o",
            output,
        ]
        started = time.monotonic()
        status = subprocess.run([*command, "-p", folder / "project"], check=False).returncode
    lines = output.read_text(encoding="utf-8").splitlines() if output.exists() else []
    right = sum(line == target for line, (_, target) in zip(lines, rows, strict=False))
    return {
        "Segments": SEGMENTS,
        "Calls": calls.total(),
        "Calls that failed": calls.total() - calls[None],
        "Seconds": round(time.monotonic() - started),
    }, {"Lines wrong or out of place": max(SEGMENTS, len(lines)) - right, "Exit status": status}
