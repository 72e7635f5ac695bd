"""The default method against a mock server: beside its peers, and through the SDK, the flow and the CLI."""

import random
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import speed_peers
from public_data import ENGLISH, human_pool, lines
from speed_runs import COMMAND, RESULTS, kept, project_copy, seconds, timed_translation, write_lines
from speed_server import MODEL, SLOTS, slow_server
from tables import print_table

from everglot import Project

LANGUAGES = {"German": "deu_Latn", "Bhojpuri": "bho_Deva"}
# DSPy takes twice as long as the script, which one language is enough to show.
PEERS = {"German": ["plain script", "DSPy"], "Bhojpuri": ["plain script"]}
SENTENCES = 5000
WARM_UP = 64
REPEATS = 3
# The flow would stop to optimize, which is not the SDK's work.
NO_OPTIMIZER = {"bad_cases_to_improve": 10**6}


def workload(language):
    """The pool, the sentences to warm up on, and those to time."""
    if language == "German":
        names = [f"domains/{domain}/{part}" for domain in ("it", "medical") for part in ("dev", "test")]
        rows = [row for name in names for row in zip(lines(f"{name}.de"), lines(f"{name}.en"), strict=True)]
    else:
        rows = human_pool(LANGUAGES[language], ENGLISH)
    rows = list(dict(rows).items())
    random.Random(0).shuffle(rows)
    return rows[SENTENCES + WARM_UP :], rows[SENTENCES : SENTENCES + WARM_UP], rows[:SENTENCES]


@contextmanager
def served_project(language, **settings):
    pool, warm_up, test = workload(language)

    def prepare(project):
        project.add_pairs(pool)
        project.translate([warm_up[0][0]])

    with slow_server(warm_up + test) as url:
        settings |= {"source": LANGUAGES[language], "target": ENGLISH, "model": MODEL, "api_base": url}
        with project_copy(language, prepare, **settings) as project:
            yield project


def plain_script(language, url):
    prompts = speed_peers.Prompts(workload(language)[0], language, "English", RESULTS / f"peer-{language}")
    return speed_peers.through_litellm(prompts, MODEL, url, SLOTS)


def served_peer(language, name):
    pool, warm_up, test = workload(language)
    with slow_server(warm_up + test) as url:
        if name == "DSPy":
            translate = speed_peers.through_dspy(pool, language, "English", MODEL, url, SLOTS)
        else:
            translate = plain_script(language, url)
        return timed_translation(translate, warm_up, test)


def served_best(language, retrieval):
    with served_project(
        language, recipe={} if retrieval == "default" else {"retrieval": retrieval}
    ) as project:
        return timed_translation(project.translate, *workload(language)[1:])


def file_by(language, interface):
    """Each opens the project anew and learns. The CLI alone starts cold."""
    from everglot.flows import lifelong_flow
    from everglot.flows.local_server import any_server

    def by_sdk(folder, file, output):
        with Project(folder) as project:
            project.translate_file(file, output, learn=True)

    def by_cli(folder, file, output):
        # Status 1 is expected: some of this corpus's references lose their source's placeholders.
        output.unlink(missing_ok=True)
        subprocess.run([*COMMAND, "translate", "-p", folder, file, "-o", output])
        assert output.exists()

    way = {"SDK": by_sdk, "flow": lifelong_flow, "CLI": by_cli}[interface]
    with served_project(language, **NO_OPTIMIZER) as project, any_server():
        for rows in workload(language)[1:]:
            file = write_lines(project.folder / "in.txt", rows)
            taken = seconds(way, project.folder, file, project.folder / "out.txt")
    return taken


def cold_starts(language):
    """The median of whole processes, taken in turns."""
    with served_project(language) as project:
        folder, url = project.folder, project.settings.api_base
        file = write_lines(folder / "in.txt", workload(language)[2][:1])
        script = (
            f"import speed_served; speed_served.plain_script({language!r}, {url!r})([{file.read_text()!r}])"
        )
        commands = {
            "import litellm": [sys.executable, "-c", "import litellm"],
            "everglot --help": [*COMMAND, "--help"],
            "everglot status": [*COMMAND, "status", "-p", folder],
            "The plain script, one sentence": [sys.executable, "-c", script],
            "everglot translate, one sentence": [*COMMAND, "translate", "-p", folder, file],
        }
        options = {"check": True, "capture_output": True, "cwd": Path(__file__).parent}
        rounds = [
            [seconds(subprocess.run, each, **options) for each in commands.values()] for _ in range(REPEATS)
        ]
    return dict(zip(commands, map(median, zip(*rounds, strict=True)), strict=True))


def main():
    rows = []
    for language in LANGUAGES:
        peers = {name: kept(served_peer, language, name) for name in PEERS[language]}
        ours = {f"`best`, {each}": kept(served_best, language, each) for each in ("default", "lexical")}
        fastest = min(each["seconds"] for each in peers.values())
        rows += [
            [language, name, each["seconds"], fastest / each["seconds"], each["chrf"]]
            for name, each in (peers | ours).items()
        ]
    headings = ["From", "System", "Seconds", "Speed against the faster peer", "chrF++"]
    print_table(f"{SENTENCES:,} sentences, mock server", headings, rows)
    taken = {interface: kept(file_by, "German", interface) for interface in ("SDK", "flow", "CLI")}
    print_table(
        "The same German sentences as a file",
        ["Through", "Seconds", "Against the SDK"],
        ([name, each, f"{each / taken['SDK'] - 1:+.0%}"] for name, each in taken.items()),
    )
    starts = kept(cold_starts, "German")
    print_table(
        "Cold starts", ["Command", "Seconds"], ([name, f"{each:.2f}"] for name, each in starts.items())
    )


if __name__ == "__main__":
    main()
