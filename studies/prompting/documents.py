"""Documents in chunks, with a sentence as the demonstration, scored as wholes (table 6)."""

from collections.abc import Sequence
from itertools import groupby, product
from pathlib import Path

from ...core.errors import InputError
from ...core.recipes import Selection
from ...core.segments import fingerprint
from ...core.sentences import joined, sentences
from ...formats.text import read_lines
from ..held_out import blinded
from ..lab import Lab
from ..options import Count, Several, StudyOptions
from ..tables import Row, Table
from ..trials import measured


class Options(StudyOptions):
    ids: Path | None = None
    """A file that names the document of each test line."""
    lines: Count = 8
    """Without `ids`, how many lines make a document."""
    chunk_sentences: Several[Count] = (1, 4)
    selections: Several[Selection] = (Selection.NONE, Selection.SEM_SCORE, Selection.LM_SCORE)


def run(lab: Lab, options: Options) -> list[Table]:
    ids = _ids(lab, options)
    sources, references = (_documents(lines, ids) for lines in (lab.sources, lab.references))
    # A line may be a paragraph, whose sentences the pool could hold one by one.
    sides = (sources, lab.languages.source), (references, lab.languages.target)
    knowledge = blinded(
        lab.knowledge,
        *([part for text in texts for part in sentences(text, language)] for texts, language in sides),
    )
    trials = [
        lab.run(
            {"Sentences a chunk": size, "Demonstration": selection},
            lab.recipe(chunk_sentences=size, shots=int(selection is not Selection.NONE), selection=selection),
            sources=sources,
            references=references,
            knowledge=knowledge,
        )
        for size, selection in product(options.chunk_sentences, options.selections)
    ]
    names = {"chrF++": "d-chrF++", "BLEU": "d-BLEU", "Sentences": "Documents"}
    rows: list[Row] = [
        trial.setting | {names.get(name, name): cell for name, cell in measured(trial, trials[0]).items()}
        for trial in trials
    ]
    lab.notes.append("Each document is scored as one text. Gains are over the first row.")
    return [Table("Documents in chunks", rows, "d-chrF++")]


def _ids(lab: Lab, options: Options) -> Sequence[object]:
    count = len(lab.sources)
    if options.ids is None:
        lab.notes.append(f"Lines to a document: {options.lines}.")
        return [line // options.lines for line in range(count)]
    ids = [line for line in read_lines(options.ids) if line]
    if len(ids) < count:
        raise InputError(f"{options.ids} names the documents of {len(ids):,} lines, but there are {count:,}.")
    lab.notes.append(f"Documents are as in {options.ids.name}, hash {fingerprint(ids)}.")
    return ids[:count]


def _documents(lines: Sequence[str], ids: Sequence[object]) -> list[str]:
    groups = groupby(zip(ids, lines, strict=True), key=lambda row: row[0])
    return [joined([line for _, line in rows]) for _, rows in groups]
