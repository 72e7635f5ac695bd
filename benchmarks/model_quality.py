"""`best` against the paper's method and the bare draft, with real models. Prints Markdown tables."""

from dataclasses import replace
from statistics import fmean

from intervals import with_interval, worst_fifth_auc
from model_runs import Setup, pooled
from tables import print_table

from everglot.agents.retriever import Retriever
from everglot.core.metrics import chrf
from everglot.core.recipes import Recipe, Retrieval
from everglot.core.significance import paired_bootstrap
from everglot.core.words import words

POOLS = ("human", "teacher")
OTHERS = [Setup("fur_Latn", True, "human", size="1.7B"), Setup("hne_Deva", True, "human", sentences=50)]
STRATEGIES = (Retrieval.RANDOM, Retrieval.SIMILAR, Retrieval.LEXICAL, Retrieval.MIXED)
PARTS = [
    ("No anchor", True, {"anchor": 0}),
    ("No anchor", False, {"anchor": 0}),
    ("The source shown beside the draft", True, {"aid": "draft"}),
]


def grid(pool: str) -> list[Setup]:
    return [Setup(language, into, pool) for language in ("fur_Latn", "lij_Latn") for into in (True, False)]


def gain_over_draft(setups: list[Setup]) -> object:
    return paired_bootstrap(pooled(setups, "best"), pooled(setups, "draft"))


def report_scores() -> None:
    rows = []
    for setup in [*grid("human"), *grid("teacher"), *OTHERS]:
        dail = None if setup in OTHERS else setup.run("dail")["chrf"]
        online = setup.run("dail", online=True)["chrf"] if setup.pool == "teacher" else None
        ours = [setup.run(method)["chrf"] for method in ("draft", "best")]
        rows.append(
            [
                setup.size,
                setup.pool,
                setup.direction,
                chrf(*setup.test_set).value,
                dail,
                online,
                *ours,
                gain_over_draft([setup]),
            ]
        )
    print_table(
        "chrF++",
        ["Model", "Pool", "Direction", "Copy", "dail", "dail online", "draft", "best", "best - draft"],
        rows,
    )


def report_gains() -> None:
    rows = []
    for pool in POOLS:
        setups = grid(pool)
        papers = [
            pooled(setups, "dail", online) for online in ([False, True] if pool == "teacher" else [False])
        ]
        over_paper = paired_bootstrap(pooled(setups, "best"), max(papers, key=lambda score: score.value))
        rows.append(
            [
                pool,
                over_paper,
                *(gain_over_draft([s for s in setups if s.into_english == into]) for into in (True, False)),
            ]
        )
    print_table(
        "Pooled gains of best",
        ["Pool", "Over dail", "Over draft, into English", "Over draft, out of English"],
        rows,
    )


def report_judge() -> None:
    rows = []
    for pool in POOLS:
        runs = [(setup.run("best"), setup.test_set[1]) for setup in grid(pool)]
        ranked = [
            ([v["score"] for v in run["verdicts"]], chrf(run["outputs"], references).by_sentence())
            for run, references in runs
        ]
        verdicts = [verdict for run, _ in runs for verdict in run["verdicts"]]
        vias = [sum(verdict["via"] == via for verdict in verdicts) for via in ("repair", "draft")]
        rows.append(
            [
                pool,
                with_interval(worst_fifth_auc, ranked, ".3f"),
                sum(not verdict["accepted"] for verdict in verdicts),
                *vias,
            ]
        )
    print_table(
        "The judge on best's own 400 outputs",
        ["Pool", "AUC, worst fifth", "Doubtful", "Repaired", "Replaced by the draft"],
        rows,
    )


def report_parts() -> None:
    rows = []
    for change, into_english, recipe in PARTS:
        full = Setup("fur_Latn", into_english, "human")
        changed = pooled([replace(full, recipe=recipe)], "best")
        rows.append(
            [change, full.direction, changed.value, paired_bootstrap(changed, pooled([full], "best"))]
        )
    print_table("What each part of best adds", ["Change", "Direction", "chrF++", "Against best"], rows)


def report_retrieval() -> None:
    """With no model: how much of the reference's wording the five demonstrations hold."""
    rows: list[list[object]] = [[strategy] for strategy in STRATEGIES]
    for setup in grid("human"):
        sources, references = setup.test_set
        with setup.project() as project:
            pool = project.workspace.pools.current(not setup.into_english)
            for row, strategy in zip(rows, STRATEGIES, strict=True):
                shown = Retriever(pool, Recipe("", shots=5, retrieval=strategy), seed=0).demonstrations(
                    sources
                )
                known = [{word for pair in pairs for word in words(pair.target)} for pairs in shown]
                found = [
                    word in seen for text, seen in zip(references, known, strict=True) for word in words(text)
                ]
                row.append(100 * fmean(found))
    print_table(
        "Reference words in the demonstrations, %",
        ["Retrieval", *(setup.direction for setup in grid("human"))],
        rows,
    )


if __name__ == "__main__":
    report_scores()
    report_gains()
    report_judge()
    report_parts()
    report_retrieval()
