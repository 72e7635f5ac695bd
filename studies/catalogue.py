"""The studies, by name. Each is a module with its `Options` and a `run(lab, options)` that gives tables."""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from ..core.errors import InputError


@dataclass(frozen=True, slots=True)
class Study:
    module: str
    summary: str
    in_order: bool = False
    """Its test sentences must follow one another."""

    def load(self) -> ModuleType:
        return import_module(f".{self.module}", __package__)


STUDIES = {
    "templates": Study(
        "prompting.templates", "Templates A to F, line break, prompt language, completion, beams"
    ),
    "shots": Study("prompting.shots", "Quality and its spread against the number of demonstrations"),
    "features": Study("prompting.features", "Which features of a demonstration go with quality"),
    "selection": Study(
        "prompting.selection", "Top-ranked against random demonstrations, in clean and noisy pools"
    ),
    "monolingual": Study("prompting.monolingual", "Demonstrations made from monolingual text"),
    "transfer": Study("prompting.transfer", "Demonstrations from another direction, language pair or domain"),
    "pivot": Study("prompting.pivot", "Direct translation against translation through English"),
    "documents": Study("prompting.documents", "Documents in chunks, scored by document BLEU", in_order=True),
    "noise": Study("noise", "Noisy demonstrations for noisy input"),
    "dail": Study("dail", "The DAIL paper's methods, ablations and distributions"),
}


def study_named(name: str) -> Study:
    if found := STUDIES.get(name.strip().lower()):
        return found
    raise InputError(f"Unknown study {name!r}; choose from {', '.join(STUDIES)}.")
