"""Translate a blanked sample of one GNOME catalogue with another as the memory, and check it with msgfmt."""

import argparse
import random
import subprocess
import tempfile
from pathlib import Path

from public_data import data_path
from sacrebleu import CHRF

from everglot import Project
from everglot.core.placeholders import placeholders_in
from everglot.formats.gettext import units_of

MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"


def blanked_sample(folder, size):
    """The sample as people translated it, and without their translations. Half of it is format strings."""
    original = data_path("files/gnome/nautilus.fur.po")
    header, *entries = gettext("msgattrib", "--translated", "--no-fuzzy", "--no-obsolete", original).split(
        "\n\n"
    )
    chosen = [
        entry
        for is_format in (True, False)
        for entry in random.Random(0).sample(
            [e for e in entries if ("#, c-format" in e) == is_format], size // 2
        )
    ]
    reference, blank = folder / "reference.po", folder / "blank.po"
    reference.write_text("\n\n".join([header, *chosen]) + "\n", encoding="utf-8")
    gettext("msgfilter", "--keep-header", "-i", reference, "-o", blank, "sed", "d")
    return reference, blank


def gettext(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def check(project, folder, size, method):
    """Raises unless msgfmt accepts the output with its fuzzy entries in use."""
    project.add(data_path("files/gnome/file-roller.fur.po"))
    reference, blank = blanked_sample(folder, size)
    output = folder / f"{method}.po"
    summary = project.translate_file(blank, output, method=method)
    gettext("msgfmt", "--check", "--use-fuzzy", "-o", folder / "out.mo", output)
    (sources, references), (_, targets) = (
        zip(*(unit.texts.values() for unit in units_of(path.read_bytes(), path)), strict=True)
        for path in (reference, output)
    )
    with_some = [
        (source, target) for source, target in zip(sources, targets, strict=True) if placeholders_in(source)
    ]
    chrf = CHRF(word_order=2)
    return {
        "strings": len(sources),
        "filled": sum(map(bool, targets)),
        "with placeholders": len(with_some),
        "with all kept": sum(sorted(placeholders_in(s)) == sorted(placeholders_in(t)) for s, t in with_some),
        "calls": summary.usage.calls,
        "chrF++": round(chrf.corpus_score(targets, [references]).score, 1),
        "chrF++ of the English": round(chrf.corpus_score(sources, [references]).score, 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--entries", type=int, default=60)
    parser.add_argument("--methods", default="draft,best")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder, "project"), "eng_Latn", "fur_Latn", model=options.model) as project,
    ):
        for method in options.methods.split(","):
            print(method, check(project, Path(folder), options.entries, method), flush=True)


if __name__ == "__main__":
    main()
