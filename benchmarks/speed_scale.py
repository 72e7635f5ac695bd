"""How time and memory grow with a synthetic pool, and with a file."""

import subprocess
from contextlib import contextmanager
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import psutil
import speed_peers
from public_data import ENGLISH, flores, human_pool
from speed_runs import COMMAND, RESULTS, kept, peak_memory, project_copy, seconds, write_lines
from speed_server import MODEL, slow_server
from synthetic_pool import spliced
from tables import print_table

from everglot import Project
from everglot.core.segments import as_segments
from everglot.models import embedder
from everglot.sdk.pipeline import Pipeline
from everglot.sdk.settings import DEFAULT_EMBEDDER

LANGUAGE = "lmo_Latn"
SETTINGS = {"source": LANGUAGE, "target": ENGLISH, "model": MODEL}
POOLS = (1000, 10_000, 100_000)
FILES = (10_000, 100_000)
EMBEDDED_SAMPLE = 2000
SENTENCES = 300
CORRECTIONS = 21
LINE_WORDS = 8


def synthetic(size):
    return [pair for _, pair in spliced(human_pool(LANGUAGE, ENGLISH), size)]


def stand_in_vectors(size):
    """Each pair's is the real vector of its first half's sentence, with noise. Queries get real ones."""
    real, path = human_pool(LANGUAGE, ENGLISH), RESULTS / "seed-vectors.npy"
    if not path.exists():
        np.save(path, embedder.embed(DEFAULT_EMBEDDER, [source for source, _ in real]))
    vectors, dice = np.load(path), np.random.default_rng(0)
    places = {source: place for place, (source, _) in spliced(real, size)}

    def embed(_, texts):
        rows = vectors[[places[text] for text in texts]]
        return (rows + dice.normal(0, 0.02, rows.shape)).astype(np.float32)

    return patch.object(embedder, "embed", embed)


@contextmanager
def large_project(size):
    test = flores(LANGUAGE, ENGLISH)

    def prepare(project):
        project.add_pairs(synthetic(size))
        with stand_in_vectors(size):
            project.reindex()
        project.translate([test[0][0]])

    with (
        slow_server(test) as url,
        project_copy(f"pool-{size}", prepare, **SETTINGS, api_base=url) as project,
    ):
        yield project, test


def prepared(size):
    with large_project(size):
        return True


def adding(size):
    """Until a first translation has used the lexical index, the lexicon and the judge."""
    test = flores(LANGUAGE, ENGLISH)
    with TemporaryDirectory() as folder, slow_server(test) as url:
        project = Project.create(folder, **SETTINGS, api_base=url, recipe={"retrieval": "lexical"})
        file = project.folder / "pool.tsv"
        file.write_text("".join(f"{source}\t{target}\n" for source, target in synthetic(size)), "utf-8")
        with peak_memory() as peak:
            taken = {"add": seconds(project.add, file), "learn": seconds(project.translate, [test[0][0]])}
        return taken | {"megabytes": peak[0]}


def embedding(size):
    with TemporaryDirectory() as folder:
        pool = synthetic(size)
        speed_peers.Prompts(pool[:1], "", "", f"{folder}/warm")
        loading = seconds(speed_peers.Prompts, [], "", "", f"{folder}/none")
        return seconds(speed_peers.Prompts, pool, "", "", f"{folder}/all") - loading


def per_sentence(size):
    with peak_memory() as peak, large_project(size) as (project, test):
        knowledge, recipe = project.workspace.knowledge(False), project.recipe()
        briefer = Pipeline(knowledge, recipe).briefer
        parts = {
            "retrieval": lambda rows: briefer.briefs(as_segments([source for source, _ in rows])),
            "draft": lambda rows: briefer.drafts([source for source, _ in rows]),
            "judge": lambda rows: knowledge.judge(rows, recipe),
        }
        found = {}
        for name, work in parts.items():
            work(test[-20:])
            found[name] = 1000 * seconds(work, test[:SENTENCES]) / SENTENCES

        def correct_and_translate(place):
            project.correct(*test[place])
            project.translate([test[place + 1][0]])

        def by_cli(place):
            project.correct(*test[place])
            file = write_lines(project.folder / "in.txt", test[place + 1 : place + 2])
            subprocess.run(
                [*COMMAND, "translate", "-p", project.folder, file], check=True, capture_output=True
            )

        places = range(SENTENCES, SENTENCES + 2 * CORRECTIONS, 2)
        found["correction"] = 1000 * median(seconds(correct_and_translate, place) for place in places)
        found["megabytes"] = peak[0]
        found["correction by CLI"] = median(seconds(by_cli, places.stop + 2 * turn) for turn in range(3))
    return found


def long_file(size):
    """Through the CLI, which learns. Each line is the start of a synthetic sentence."""
    starts = (tuple(" ".join(text.split()[:LINE_WORDS]) for text in pair) for pair in synthetic(size))
    rows = [(f"{number}. {source}", f"{number}. {target}") for number, (source, target) in enumerate(starts)]
    with (
        slow_server(rows) as url,
        project_copy(f"pool-{POOLS[0]}", None, **SETTINGS, api_base=url) as project,
    ):
        file, output = write_lines(project.folder / "in.txt", rows), project.folder / "out.txt"
        process = psutil.Popen([*COMMAND, "translate", "-p", project.folder, file, "-o", output])
        with peak_memory(process) as peak:
            taken = seconds(process.wait)
        right = sum(
            line == row[1] for line, row in zip(output.read_text("utf-8").split("\n"), rows, strict=False)
        )
    return {"seconds": taken, "megabytes": peak[0], "right": right}


def main():
    largest = POOLS[-1]
    added, embedded = kept(adding, largest), kept(embedding, EMBEDDED_SAMPLE) * largest / EMBEDDED_SAMPLE
    print_table(
        f"Taking in {largest:,} pairs ({added['megabytes']:,.0f} MB at most)",
        ["Work", "Seconds", "Share"],
        (
            [name, taken, f"{taken / embedded:.1%}"]
            for name, taken in {
                f"Embedding into Chroma, scaled up from {EMBEDDED_SAMPLE:,}": embedded,
                "`add`": added["add"],
                "`add`, the lexicon, the lexical index and the judge": added["add"] + added["learn"],
            }.items()
        ),
    )
    # Apart, so that building a pool does not count towards the memory of using it.
    pools = [kept(prepared, size) and kept(per_sentence, size) for size in POOLS]
    print_table(
        "By the size of the pool (milliseconds; seconds for the CLI)",
        ["Work", *(f"{size:,}" for size in POOLS)],
        ([name, *(each[name] for each in pools)] for name in pools[0]),
    )
    print_table(
        "By the length of the file",
        ["Lines", "Seconds", "Megabytes", "Lines as the mock wrote them"],
        ([f"{size:,}", *kept(long_file, size).values()] for size in FILES),
    )


if __name__ == "__main__":
    main()
