"""Every study once, on a real model, at a size for one CPU core. Name some to run only those.

A study that is cut short resumes, and one that has finished is printed from its folder.
"""

import sys
from pathlib import Path

from public_data import ENGLISH, flores, lines

from everglot import Project, study

RESULTS = Path(__file__).parent / "results" / "studies"
MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
GERMAN, FRENCH = "deu_Latn", "fra_Latn"
# The paper's setting, but for its beam of 2.
PAPER = {"template": "A", "completion": True}
POOL = 120


def by_length(source, target):
    """FLORES dev, shortest first by its German and English, so that every pair has the same split."""
    sizes = [len(german) + len(english) for german, english in flores(GERMAN, ENGLISH)]
    return [
        pair for _, pair in sorted(zip(sizes, flores(source, target), strict=True), key=lambda row: row[0])
    ]


def project(name, source, target, pairs=None):
    """By default its pool is short FLORES sentences, beyond those that are tested."""
    folder = RESULTS / "projects" / name
    opened = Project(folder) if folder.exists() else Project.create(folder, source, target, model=MODEL)
    opened.add_pairs(pairs or by_length(source, target)[100 : 100 + POOL])
    return opened


def run(name, sentences=16, source=GERMAN, target=ENGLISH, tests=None, **options):
    sources, references = zip(*(tests or by_length(source, target)[:sentences]), strict=True)
    with project(f"{source}-{target}", source, target) as opened:
        return study(opened, name, sources, references, output=RESULTS / name, **PAPER | options)


def transfer():
    medical = zip(lines("domains/medical/dev.de"), lines("domains/medical/dev.en"), strict=True)
    short = [pair for pair in medical if all(40 < len(side) < 80 for side in pair)]
    with (
        project("french", FRENCH, ENGLISH) as french,
        project("medical", GERMAN, ENGLISH, short[:POOL]) as domain,
    ):
        return run("transfer", donors=[french.folder, domain.folder], draws=4)


def documents():
    """Each speech of WMT24 is one line. They are read backwards, from the German reference into English."""
    rows = zip(*(lines(f"documents/en-de.{name}") for name in ("docs", "refA.txt", "txt")), strict=True)
    speeches = [(german, english) for kind, german, english in rows if kind.startswith("speech")]
    several = [pair for pair in speeches if pair[0].count(". ") >= 3]
    return run("documents", tests=sorted(several, key=lambda pair: len(pair[0]))[:8], lines=1)


STUDIES = {
    "templates": lambda: run("templates", 12, templates="A,B,C,D,E,F", beam_sizes="1,2"),
    "shots": lambda: run("shots", draws=3),
    "features": lambda: run("features", draws=10),
    "selection": lambda: run("selection", draws=2),
    "monolingual": lambda: run("monolingual", shots=5, draws=2),
    "transfer": transfer,
    "pivot": lambda: run("pivot", 24, target=FRENCH, draws=2),
    "documents": documents,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or [*STUDIES, "noise", "dail"]:
        if name not in STUDIES:
            from noise_studies import STUDIES as OTHERS

            OTHERS[name]()
        elif (saved := RESULTS / name / "study.md").exists():
            print(saved.read_text(encoding="utf-8"))
        else:
            print(STUDIES[name](), end="\n\n")
