"""Running a study on a project, and saving what it finds."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError
from ..core.pairs import Origin, Pair
from ..core.segments import fingerprint
from ..formats.text import FilePath
from ..models import comet
from ..sdk.project import Project
from .catalogue import study_named
from .held_out import checked_test_set, held_out_count, sampled

if TYPE_CHECKING:
    from .findings import Findings
    from .lab import Lab
    from .options import StudyOptions

_FOLDER = "studies"


def study(
    project: Project,
    name: str,
    sources: Sequence[str] | None = None,
    references: Sequence[str] | None = None,
    *,
    output: FilePath | None = None,
    **options: Any,
) -> "Findings":
    """Run a study on a sample of a test set or, without one, on pairs held out from the pool.

    It is saved in the folder `output`, by default one under the project's `studies`.
    """
    from .findings import Findings
    from .lab import Lab

    chosen, name = study_named(name), name.strip().lower()
    module = chosen.load()
    checked = module.Options.of(options)
    if checked.comet:
        comet.check_installed()
    folder = Path(output).expanduser() if output else project.folder / _FOLDER
    _check_writable(folder)
    tests, provenance = _test_pairs(project, checked, chosen.in_order, sources, references)
    lab = Lab(
        project, checked, [each.source for each in tests], [each.target for each in tests], checked.reverse
    )
    tables = module.run(lab, checked)
    record = _record(name, lab)
    folder = folder if output else folder / f"{name}-{fingerprint(record)[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    title = f"{name}: {record['source']} to {record['target']}, {project.settings.model}, {provenance}"
    findings = Findings(title, tables, _notes(lab, record), lab.trials, record, folder)
    findings.save()
    return findings


def _check_writable(folder: Path) -> None:
    """Before the work is paid for."""
    nearest = next(each for each in (folder, *folder.resolve().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot save the study in {folder}; name a folder that can be written.")


def _test_pairs(
    project: Project,
    options: "StudyOptions",
    in_order: bool,
    sources: Sequence[str] | None,
    references: Sequence[str] | None,
) -> tuple[Sequence[Pair], str]:
    """The test set, and words that say where it came from."""
    if (sources is None) != (references is None):
        raise InputError("A test set needs both its sources and its references.")
    if sources is not None and references is not None:
        pairs: Sequence[Pair] = list(map(Pair, *checked_test_set(sources, references)))
        count = min(options.sentences, len(pairs))
        provenance = f"{count:,} of the test set's {len(pairs):,} lines"
    else:
        knowledge = project.workspace.knowledge(options.reverse)
        pairs, count = knowledge.pool.trusted.pairs, held_out_count(knowledge, options.sentences)
        provenance = f"{count:,} pairs held out from the pool"
    seed = project.settings.seed if options.seed is None else options.seed
    tests = pairs[:count] if in_order or count == len(pairs) else sampled(pairs, count, seed)
    is_human = all(pair.origin is Origin.HUMAN for pair in tests)
    return tests, provenance + ("" if is_human else " (scores are agreement with the teacher)")


def _record(name: str, lab: "Lab") -> dict[str, Any]:
    pool = lab.knowledge.pool
    return {
        "study": name,
        "source": lab.languages.source.code,
        "target": lab.languages.target.code,
        "model": lab.project.settings.model,
        "seed": lab.seed,
        "sentences": len(lab.sources),
        "pool_pairs": len(pool.trusted.pairs),
        "withheld_pairs": len(lab.project.workspace.knowledge(lab.reverse).pool.pairs) - len(pool.pairs),
        "options": lab.options.model_dump(mode="json"),
        "settings": lab.project.settings.model_dump(mode="json"),
        "hashes": {
            "sources": fingerprint(lab.sources),
            "references": fingerprint(lab.references),
            "pool": pool.trusted.digest,
        },
        "signatures": {
            metric: score.signature for trial in lab.trials[::-1] for metric, score in trial.scores.items()
        },
    }


def _notes(lab: "Lab", record: dict[str, Any]) -> list[str]:
    from ..core.metrics import chrf
    from ..core.significance import RESAMPLES

    notes = [
        *dict.fromkeys(lab.notes),
        f"Brackets hold 95% intervals; those of scores and gains are by paired bootstrap ({RESAMPLES:,}"
        " resamples), and p is not corrected for the number of rows.",
        f"The pool has {record['pool_pairs']:,} pairs, with {record['withheld_pairs']:,} withheld."
        f" Copying the source scores {chrf(lab.sources, lab.references).value:.1f} chrF++.",
    ]
    if unanswered := sum(trial.unanswered for trial in lab.trials):
        notes.append(f"{unanswered:,} requests got no reply and are scored as empty; a new run asks again.")
    return [*notes, *(f"{metric}: {signature}" for metric, signature in record["signatures"].items())]
