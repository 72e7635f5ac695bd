"""The demo: the whole loop on a small embedded model and the bundled sample."""

import os
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from ..core.progress import tell
from ..sdk.project import Project
from ..sdk.sample import friulian_sample
from ..studies.evaluation import evaluate

DEMO_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
_TEST_SENTENCES = 20
_NEW_SENTENCES = 25


def demo(
    model: Annotated[str, Option(help="The translator.")] = DEMO_MODEL,
    api_base: Annotated[str | None, Option(metavar="URL", help="The model's server.")] = None,
) -> None:
    """Run the whole loop on a small sample, in a throwaway project."""
    os.environ.setdefault("PREFECT_LOGGING_LEVEL", "WARNING")
    from tabulate import tabulate

    from ..flows import lifelong_flow

    rows = friulian_sample()
    test, new, pool = (
        rows[:_TEST_SENTENCES],
        rows[_TEST_SENTENCES:][:_NEW_SENTENCES],
        rows[_TEST_SENTENCES + _NEW_SENTENCES :],
    )
    sources, references = [source for source, _ in test], [reference for _, reference in test]
    settings = {"model": model, "api_base": api_base, "bad_cases_to_improve": 1, "held_out_pairs": 8}
    with (
        TemporaryDirectory(prefix="everglot-") as folder,
        Project.create(folder, "fur_Latn", "eng_Latn", **settings) as project,
    ):
        tell(f"1. Translating {len(test)} Friulian sentences with {model} and no pairs.")
        before = evaluate(project, sources, references, methods=["zero-shot"])

        tell(f"2. Adding {len(pool)} model-written pairs, which stand in for a teacher's.")
        project.add_pairs(pool, origin="teacher")

        tell(f"3. Running the paper's loop as a Prefect flow on {len(new)} new sentences.")
        inbox = project.folder / "new.txt"
        inbox.write_text("".join(f"{source}\n" for source, _ in new), encoding="utf-8")
        tell(lifelong_flow(project.folder, inbox, project.folder / "translated.txt", "dail"))
        tell(f"Its instruction: {project.recipe('dail').instruction}")

        tell("4. Translating the first sentences again.")
        after = evaluate(project, sources, references, methods=["dail", "draft", "best"])

    results = [
        ("before", before["zero-shot"]),
        *(("after", result) for result in after.results.values()),
    ]
    table = [
        (when, each.run.method, each.bleu.value, each.chrf.value, each.run.outputs[0][:70])
        for when, each in results
    ]
    print(f"\nFriulian:  {sources[0]}\nReference: {references[0]}\n")
    print(
        tabulate(
            table, ["When", "Method", "BLEU", "chrF++", "That sentence"], tablefmt="github", floatfmt=".1f"
        )
    )
    print(f"\nOn {len(test)} model-written sentences: this shows the loop at work, and is no benchmark.")
