"""Commands killed at random moments and run again: is anything lost, doubled or paid for twice?"""

import random
import time
from collections import Counter
from itertools import count, cycle

from faults_calls import numbered, write_lines
from faults_processes import exit_status, start_command
from mock_server import MockServer

from everglot import Project
from everglot.stores.pair_table import Mark

KILLS = 50
CONCURRENCY = 4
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
        for command in cycle(SIZES):
            if kills.total() == KILLS:
                break
            rows = numbered(pool[:60], [next(numbers) for _ in range(SIZES[command])])
            server.references |= dict(rows)
            server.chats.clear()
            arguments = [
                folder / "log",
                command,
                *_arguments(command, rows, folder),
                "-p",
                folder / "project",
            ]
            # The first run of each command only shows how long it takes.
            for is_victim in (True, False)[command not in durations :]:
                started, process = time.monotonic(), start_command(*arguments)
                status = exit_status(process, dice.uniform(0, durations[command]) if is_victim else 600)
                if status == 0:
                    acknowledged |= set(rows) if command == "add" else set()
                    durations[command] = max(time.monotonic() - started, 0.8 * durations.get(command, 0))
                kills[command] += status == -9 and is_victim
                faults["Commands that failed"] += status != 0 and not (status == -9 and is_victim)
                faults.update(_inspected(folder, acknowledged, command, rows, is_done=status == 0))
                if status == 0:
                    break
            prompts = Counter(repr(chat.messages) for chat in server.chats)
            faults["Calls paid again, beyond those in flight"] += max(
                prompts.total() - len(prompts) - CONCURRENCY, 0
            )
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
