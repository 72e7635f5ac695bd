"""`improve` against DSPy's optimizers: the same start, student, writer and pairs, and one test set."""

import json
from dataclasses import replace
from pathlib import Path

from tabulate import tabulate

from everglot import Method, Project, evaluate
from everglot.agents.dspy_proposers import Gathering, tuned
from everglot.core.metrics import chrf
from everglot.core.segments import as_segments
from everglot.core.significance import paired_bootstrap
from everglot.sdk.pipeline import Pipeline
from everglot.sdk.remembered import RememberedModel

RESULTS = Path(__file__).parent / "results" / "loop"
PEERS = {
    "GEPA light": ("gepa", False),
    "MIPROv2 light, instruction only": ("miprov2", False),
    "MIPROv2 light, with demonstrations": ("miprov2", True),
}
OURS = {"improve, instruction only": "instruction", "improve, whole recipe": "recipe"}
ENTRANTS = ["The start", *PEERS, *OURS]
# The size of DSPy's own light validation set.
PEER_PAIRS = 100
MOST_ROUNDS = 5


class Counted:
    """Counts what an optimizer asks for. DSPy's cache would make a repeated request free."""

    def __init__(self, model):
        self.name, self._model, self.requests = model.name, model, []

    def complete(self, requests):
        self.requests += requests
        return self._model.complete(requests)


def zero_shot_project(folder, pairs, **settings):
    """A project whose `best` is a bare instruction, as a DSPy program begins."""
    if (folder / "everglot.toml").exists():
        return Project(folder)
    project = Project.create(folder, "fur_Latn", "eng_Latn", **settings)
    project.add_pairs(pairs)
    start = replace(project.recipe("zero-shot"), evidence=True)
    workspace = project.workspace
    workspace.record.history.propose(workspace.track(Method.BEST, False), start, start, True, {})
    return project


def run_entrant(name, folder, pairs, test, **settings):
    """Its test outputs, and the calls that it took to get there."""
    sources, references = map(list, zip(*test, strict=True))
    with zero_shot_project(folder, pairs, search=OURS.get(name, "recipe"), **settings) as project:
        if name in PEERS:
            return _peer(project, *PEERS[name], sources)
        summaries = []
        for _ in range(MOST_ROUNDS * (name in OURS)):
            improvement = project.improve()
            summaries.append(improvement.summary)
            if not improvement.promoted:
                break
        calls = project.status().usage.calls
        outputs = evaluate(project, sources, references, methods=["best"])["best"].run.outputs
        return {"outputs": outputs, "calls": calls, "distinct": calls, "notes": summaries}


def _peer(project, optimizer, with_demonstrations, sources):
    workspace, settings = project.workspace, project.settings
    knowledge = workspace.knowledge(False)
    student, writer = (
        Counted(RememberedModel(workspace, name, None))
        for name in (settings.model, settings.optimizer or settings.model)
    )
    gathering = Gathering(student)
    pipeline = Pipeline(knowledge, project.recipe(), judged=False, model=gathering)
    pairs = knowledge.pool.trusted.shuffled
    sets = pairs[PEER_PAIRS : 2 * PEER_PAIRS], pairs[:PEER_PAIRS]
    found = tuned(optimizer, pipeline.translator, gathering, Gathering(writer), *sets, 0, with_demonstrations)
    requests = [*student.requests, *writer.requests]
    replies = found.translate(pipeline.briefer.briefs(as_segments(sources)))
    return {
        "outputs": [reply.text for reply in replies],
        "calls": len(requests),
        "distinct": len(set(requests)),
        "notes": [found.predict.signature.instructions, f"{len(found.predict.demos)} demonstrations"],
    }


def saved(name, compute):
    path = RESULTS / f"{name}.json"
    if not path.exists():
        value = compute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value))
    return json.loads(path.read_text())


def table(results, references):
    start = chrf(results[ENTRANTS[0]]["outputs"], references)
    rows = []
    for name, result in results.items():
        score = chrf(result["outputs"], references)
        gain = paired_bootstrap(score, start) if result["calls"] else ""
        rows.append([name, f"{score.value:.1f}", str(gain), result["calls"], result["distinct"]])
    return tabulate(rows, ["Optimizer", "chrF++", "Gain [95%]", "Calls", "Distinct calls"], "github")
