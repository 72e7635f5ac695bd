"""A real model left to itself: it is its own teacher, and learns from 300 sentences with no references."""

from loop_contest import RESULTS, saved
from loop_real import LONGEST_SOURCE
from model_runs import Setup
from public_data import ENGLISH, human_pool

from everglot import Project, evaluate
from everglot.core.metrics import chrf
from everglot.core.significance import paired_bootstrap
from everglot.sdk.settings import DEFAULT_SCORER

MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
BOOTSTRAPPED, LEARNED, BETWEEN_ROUNDS = 120, 300, 100


def main():
    short = [source for source, _ in human_pool("fur_Latn", ENGLISH) if len(source) <= LONGEST_SOURCE][::3]
    sources, references = Setup("fur_Latn", True, "human").test_set
    folder = RESULTS / "unattended"
    if not folder.exists():
        Project.create(folder, "fur_Latn", ENGLISH, model=MODEL, scorer=DEFAULT_SCORER).close()
    with Project(folder) as project:

        def test():
            return evaluate(project, sources, references, methods=["best"])["best"].run.outputs

        def learn(start):
            project.translate(short[BOOTSTRAPPED + start :][:BETWEEN_ROUNDS], learn=True)
            return str(project.improve())

        print(saved("unattended-pool", lambda: str(project.bootstrap(short[:BOOTSTRAPPED], "fur_Latn"))))
        before = chrf(saved("unattended-before", test), references)
        for start in range(0, LEARNED, BETWEEN_ROUNDS):
            print(saved(f"unattended-{start}", lambda start=start: learn(start)))
        after = chrf(saved("unattended-after", test), references)
        print(project.status())
    print(f"chrF++ went from {before.value:.1f} to {after.value:.1f}: {paired_bootstrap(after, before)}")


if __name__ == "__main__":
    main()
