"""Does `best` leave good translations alone? A mock model answers with the human references.

The judge is the real one, with the default embedded scorer.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from mock_server import MockServer
from model_runs import RESULTS, Setup
from public_data import ENGLISH, flores, human_pool, lines
from tables import print_table

from everglot import Project
from everglot.sdk.settings import DEFAULT_SCORER

SENTENCES = 200
Bitext = list[tuple[str, str]]


def domain(name: str) -> Bitext:
    return list(zip(lines(f"domains/{name}.de"), lines(f"domains/{name}.en"), strict=True))


def fresh(folder: Path, language: str, pairs: Bitext, **settings: str) -> Project:
    project = Project.create(folder, language, ENGLISH, **settings)
    project.add_pairs(pairs)
    return project


def measure(name: str, open_project: Callable[..., Project], test_set: Bitext) -> list[float]:
    """The share of outputs that came back unchanged, and the calls for each, over both directions."""
    path = RESULTS / f"mock-{name}.json"
    if not path.exists():
        rows = test_set[:: len(test_set) // SENTENCES][:SENTENCES]
        with (
            MockServer(rows) as server,
            open_project(model="hosted_vllm/mock", api_base=server.url, scorer=DEFAULT_SCORER) as project,
        ):
            results = [
                each
                for side in (0, 1)
                for each in project.translate([row[side] for row in rows], reverse=bool(side))
            ]
        # A segment that is in the pool is answered from there, and never reaches the mock.
        asked = [each for each in results if each.via != "memory"]
        unchanged = sum(each.target == server.references[each.source] for each in asked)
        path.write_text(
            json.dumps([len(asked), 100 * unchanged / len(asked), len(server.chats) / len(asked)])
        )
    return json.loads(path.read_text())


def main() -> None:
    RESULTS.mkdir(parents=True, exist_ok=True)
    friulian, seed = flores("fur_Latn", ENGLISH), human_pool("fur_Latn", ENGLISH)
    with TemporaryDirectory() as folder:
        cases = {
            "Seed-200": (partial(fresh, Path(folder, "small"), "fur_Latn", seed[::30][:200]), friulian),
            "Seed-6193": (Setup("fur_Latn", True, "human").project, friulian),
            "IT-for-medical": (
                partial(fresh, Path(folder, "it"), "deu_Latn", domain("it/dev")),
                domain("medical/test"),
            ),
        }
        measured = {name: measure(name, *case) for name, case in cases.items()}
    rows = [
        [name, outputs, unchanged, f"{calls:.2f}"] for name, (outputs, unchanged, calls) in measured.items()
    ]
    print_table(
        "A mock that answers with the references", ["Pool", "Outputs", "Unchanged, %", "Calls each"], rows
    )


if __name__ == "__main__":
    main()
