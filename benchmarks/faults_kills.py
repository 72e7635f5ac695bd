"""Commands killed at random moments and run again: is anything lost, doubled or paid for twice?"""

import random
import signal
import time
from collections import Counter
from itertools import count

from faults_calls import numbered, write_lines
from faults_processes import exit_status, start_command
from mock_server import MockServer

from everglot import Project
from everglot.stores.pair_table import Mark

KILLS = 50
CONCURRENCY = 4
PATIENCE = 600
SIZES = {"add": 40, "translate": 60, "bootstrap": 40, "improve": 0}


def measure(folder, pool):
    dice, numbers = random.Random(0), count()
    kills, faults, durations = Counter(), Counter(), {}
    with MockServer(pool) as server:
        settings = {"model": "hosted_vllm/mock", "api_base": server.url, "concurrency": CONCURRENCY}
        with Project.create(
            folder / "project", "fur_Latn", "eng_Latn", held_out_pairs=8, **settings
        ) as project:
            project.add_pairs(pool[60:200])
        acknowledged = set(pool[60:200])
        exit_status(start_command(folder / "log", "status", "-p", folder / "project"))
        while kills.total() < KILLS:
            command = list(SIZES)[kills.total() % len(SIZES)]
            rows = numbered(pool[:60], [next(numbers) for _ in range(SIZES[command])])
            server.references |= dict(rows)
            server.chats.clear()
            arguments = [command, *_arguments(command, rows, folder), "-p", folder / "project"]
            # A run that ends before its moment comes shows how long the command takes.
            moment = dice.uniform(0, durations[command]) if command in durations else PATIENCE
            started = time.monotonic()
            status = exit_status(start_command(folder / "log", *arguments), moment)
            if status == -signal.SIGKILL and command in durations:
                kills[command] += 1
                faults.update(_inspected(folder, acknowledged, command, rows, is_done=False))
                status = exit_status(start_command(folder / "log", *arguments), PATIENCE)
            else:
                durations[command] = time.monotonic() - started
            acknowledged |= set(rows) if command == "add" else set()
            faults["Commands that failed"] += status != 0
            faults.update(_inspected(folder, acknowledged, command, rows, is_done=True))
            repeated = len(server.chats) - len({repr(chat.messages) for chat in server.chats})
            faults["Calls paid again, beyond those in flight"] += max(repeated - CONCURRENCY, 0)
    return {f"Kills of {name}": number for name, number in kills.items()}, dict(faults)


def _arguments(command, rows, folder):
    (folder / "out.txt").unlink(missing_ok=True)
    if command == "add":
        return [write_lines(folder / "new.tsv", ["fur_Latn\teng_Latn", *map("\t".join, rows)])]
    file = write_lines(folder / "in.txt", (source for source, _ in rows))
    return {"translate": [file, "-o", folder / "out.txt"], "bootstrap": [file, "--language", "fur_Latn"]}.get(
        command, []
    )


def _inspected(folder, acknowledged, command, rows, is_done):
    """A project that does not open ends the benchmark with its error."""
    with Project(folder / "project") as project:
        project.status()
        record = project.workspace.record
        is_sound = record.database.rows("PRAGMA integrity_check") == [("ok",)]
        stored = Counter((pair.source, pair.target) for pair in record.pairs.changes(Mark()).added)
        bad_cases = {source for (source,) in record.database.rows("SELECT source FROM bad_cases")}
    output = folder / "out.txt"
    written = output.read_text(encoding="utf-8").splitlines() if output.exists() else None
    is_whole = written == [target for _, target in rows] or (written is None and not is_done)
    unfiled = [row for row in rows if row not in stored and row[0] not in bad_cases]
    return {
        "Records damaged": not is_sound,
        "Acknowledged pairs lost": len(acknowledged - set(stored))
        + len(unfiled) * (is_done and command == "bootstrap"),
        "Duplicates": stored.total() - len(stored),
        "Outputs wrong or partial": command == "translate" and not is_whole,
    }
