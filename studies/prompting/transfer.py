"""One demonstration from another direction, language pair or domain (tables 4 and 5)."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ...core.pairs import Pair
from ...core.significance import spearman
from ...sdk.project import Project
from ..held_out import unseen
from ..lab import Lab
from ..options import Count, Several, StudyOptions
from ..tables import Row, Table
from ..trials import Trial, measured


class Options(StudyOptions):
    donors: Several[Path] | None = None
    """Other projects. The project's own pairs in the other direction are always tried."""
    draws: Count = 20


def run(lab: Lab, options: Options) -> list[Table]:
    with ExitStack() as projects:
        donors = {"reversed": lab.turned()}
        for folder in options.donors or ():
            donors[str(folder)] = lab.lent_by(projects.enter_context(Project(folder)))
        tested = [*lab.sources, *lab.references]
        lent = {
            name: donor.draw(options.draws, pairs=unseen(donor.knowledge.pool.trusted.pairs, tested))
            for name, donor in donors.items()
        }
        zero_shot = lab.run_with({"From": "none"}, [])
        own = _one_shot(lab, {"From": "own pool"}, [pair.reversed() for pair in lent["reversed"]])
        rows: list[Row] = [
            {"From": "none", "Languages": None} | measured(zero_shot, zero_shot),
            {"From": "own pool", "Languages": _codes(lab)} | measured(own, zero_shot) | {"Draws": len(own)},
        ]
        for name, donor in donors.items():
            here = _one_shot(lab, {"From": name}, lent[name], demonstration_languages=_codes(donor))
            at_home = _one_shot(donor, {"From": name, "Tested": "at home"}, lent[name])
            ranks = spearman(*([trial.chrf.value for trial in trials] for trials in (here, at_home)))
            rows.append(
                {"From": name, "Languages": _codes(donor)}
                | measured(here, zero_shot)
                | {"Draws": len(here), "ρ": ranks}
            )
            lab.notes.append(f"The pool of {name} has the hash {donor.knowledge.pool.trusted.digest}.")
    lab.notes.append("ρ: whether the demonstrations that do best in their own setting also do best here.")
    return [Table("One demonstration from another setting, against zero-shot", rows)]


def _codes(lab: Lab) -> str:
    return f"{lab.languages.source.code}>{lab.languages.target.code}"


def _one_shot(lab: Lab, setting: Row, pairs: Sequence[Pair], **changes: str) -> list[Trial]:
    return [lab.run_with(setting | {"Draw": draw}, [pair], **changes) for draw, pair in enumerate(pairs)]
