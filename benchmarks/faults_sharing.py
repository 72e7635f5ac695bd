"""Several processes on one project: does each find what the others added?"""

import os
import signal
import time
from itertools import count

import mock_embedder
from faults_processes import exit_status, start
from mock_server import MockServer

from everglot import Project
from everglot.models import embedder

PROCESSES = 4
SECONDS = 120


def missed(project, pairs):
    """The sources for which retrieval does not give their own pair first."""
    sources = [source for source, _ in pairs]
    found = project.workspace.pools.current(False).similar(sources, 1, with_self=True)
    return [
        source
        for source, hits in zip(sources, found, strict=True)
        if [hit.source for hit in hits] != [source]
    ]


def share(folder, name, rounds=None, seconds=None):
    """Add pairs, translate with learning, and look for everyone's newest pairs. A fault is exit status 1."""
    embedder.embed = mock_embedder.embed
    ends = time.monotonic() + (seconds or 0)
    with Project(folder) as project:
        for turn in count() if seconds else range(rounds):
            if seconds and time.monotonic() > ends:
                break
            project.add_pairs([(f"{name} {turn}", f"target {name} {turn}")])
            if seconds:
                project.add_pairs((f"{name} {turn} e {i}", f"target {name} {turn} and {i}") for i in range(9))
                (result,) = project.translate([f"Frase {name} {turn}"], method="dail", learn=True)
                assert result.target, result.error
            pairs = list(project.workspace.pools.current(False).pairs.values())
            assert not missed(project, [(pair.source, pair.target) for pair in pairs[-40:]])


def die_while_embedding(folder, fatal_text):
    def embed(name, texts):
        if fatal_text in texts:
            os.kill(os.getpid(), signal.SIGKILL)
        return mock_embedder.embed(name, texts)

    embedder.embed = embed
    missed(Project(folder), [("x", "")])


def measure(folder, pool):
    embedder.embed = mock_embedder.embed
    with (
        MockServer([]) as server,
        Project.create(
            folder / "project", "fur_Latn", "eng_Latn", model="hosted_vllm/mock", api_base=server.url
        ) as project,
    ):
        project.add_pairs(pool)
        processes = [start(share, project.folder, f"procès{i}", None, SECONDS) for i in range(PROCESSES)]
        errors = sum(exit_status(process) != 0 for process in processes)
        pairs = [(pair.source, pair.target) for pair in project.workspace.pools.current(False).pairs.values()]
        lost = len(missed(project, pairs))
    return {
        "Processes": PROCESSES,
        "Seconds": SECONDS,
        "Pairs added": len(pairs) - len(pool),
        "Calls": len(server.chats),
    }, {"Processes that failed": errors, "Pairs not found": lost}
