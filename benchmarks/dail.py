"""The DAIL paper's five methods: SmolLM2-360M, Friulian to English, from the teacher pool."""

from model_runs import Setup
from tables import print_table

from everglot.core.metrics import chrf
from everglot.core.significance import paired_bootstrap
from everglot.studies.evaluation import PAPER_METHODS

SETUP = Setup("fur_Latn", into_english=True, pool="teacher")


def main() -> None:
    sources, references = SETUP.test_set
    runs = [SETUP.run(method) for method in PAPER_METHODS] + [SETUP.run("dail", online=True)]
    baseline = chrf(runs[0]["outputs"], references)
    rows = []
    for run in runs:
        gain = paired_bootstrap(chrf(run["outputs"], references), baseline)
        against = ["", ""] if run is runs[0] else [gain, f"{gain.p_value:.3f}"]
        scores = [f"{run['bleu']:.1f}", f"{run['chrf']:.1f}"]
        rows.append(
            [run["method"], run["mode"], *scores, *against, f"{run['tokens']:,}", f"{run['seconds']:.0f}"]
        )
    headings = ["Method", "Mode", "BLEU", "chrF++", "Gain [95%]", "p", "Tokens", "Seconds"]
    print_table("The paper's methods", headings, rows)
    print(f"\nCopying the source: {chrf(sources, references).value:.1f} chrF++")
    print(
        f"Online, dail filed {runs[-1]['bad_cases']} bad cases and adopted:",
        *runs[-1]["instructions"],
        sep="\n- ",
    )
    print(*runs[0]["signatures"].values(), sep="\n")


if __name__ == "__main__":
    main()
