"""DAIL's questions about instructions: whether they carry over, and in which language (5.1 and 5.2)."""

from collections.abc import Sequence

import regex

from ..agents.instruction_writer import InstructionWriter
from ..core.errors import ModelUnavailableError
from ..core.languages import LanguagePair
from ..core.near_copies import near_copies
from ..core.recipes import Method
from ..core.translations import BadCase
from ..prompts import PastInstruction, first_instruction
from ..sdk.methods import starting_recipe
from ..sdk.pipeline import Pipeline
from .lab import Lab
from .tables import Row, Table
from .trials import Trial, measured

_ENGLISH = "eng_Latn"


def direction(lab: Lab) -> Row:
    return {"Direction": f"{lab.languages.source.code} to {lab.languages.target.code}"}


def zero_shot(lab: Lab, name: str, instruction: str) -> Trial:
    return lab.run(direction(lab) | {"Instruction": name}, lab.recipe(instruction=instruction))


def rewritten(lab: Lab, trial: Trial) -> str:
    """The instruction after one round of the paper's optimizer on a trial's bad cases; empty if none came.

    As in the paper, the bad cases are the test sources' own. The writer sees no reference.
    """
    knowledge, first = lab.knowledge, first_instruction(lab.languages)

    def write() -> tuple[int, str]:
        if trial.unanswered:
            raise ModelUnavailableError("Some requests got no reply, so the bad cases are not known yet.")
        tried = list(zip(lab.sources, trial.outputs, strict=True))
        verdicts = knowledge.judge(tried, starting_recipe(knowledge, Method.DAIL))
        cases = [
            BadCase(*both, each.reasons) for both, each in zip(tried, verdicts, strict=True) if each.reasons
        ]
        if not cases:
            return 0, ""
        writer = InstructionWriter(knowledge.workspace.roles.optimizer, lab.languages)
        return len(cases), writer(history=[PastInstruction(first)], bad_cases=cases).instruction

    count, instruction = lab.kept(("rewritten", trial.outputs), write)
    outcome = (
        f"the instruction became: {' '.join(instruction.split())}"
        if instruction
        else "no new instruction could be tested."
    )
    lab.notes.append(f"Into {lab.languages.target.name}, zero-shot had {count:,} bad cases, and {outcome}")
    return str(instruction)


def transfer(lab: Lab, instruction: str, others: Sequence[Lab]) -> Table:
    rows = [
        direction(each)
        | measured(
            zero_shot(each, "carried over", _renamed(instruction, lab.languages, each.languages)),
            zero_shot(each, "first", first_instruction(each.languages)),
        )
        for each in (lab, *others)
    ]
    return Table("The first row's rewritten instruction, against each direction's first one", rows)


def _renamed(instruction: str, old: LanguagePair, new: LanguagePair) -> str:
    names = {old.source.name: new.source.name, old.target.name: new.target.name}
    names[f"{old.target.script} script"] = f"{new.target.script} script"
    return regex.sub(r"\b\L<names>\b", lambda found: names[found[0]], instruction, names=list(names))


def prompt_language(labs: Sequence[Lab], native: str | None) -> list[Table]:
    """Into the language that is not English: an English instruction against one in that language."""
    lab = next((each for each in labs if each.languages.source.code == _ENGLISH), labs[0])
    english, name = first_instruction(lab.languages), lab.languages.target.name
    if not native and lab.languages.source.code == _ENGLISH:
        native = lab.kept("translated instruction", lambda: _translated(lab, english))
        lab.notes.extend([f"The {name} instruction is model-written: {native}"] if native else [])
    if not native:
        lab.notes.append(f"The prompt's language was not tested: give an `instruction` in {name}.")
        return []
    trials = {"English": zero_shot(lab, "first", english), name: zero_shot(lab, name, native)}
    rows = [
        direction(lab) | {"Instruction in": language} | measured(trial, trials["English"])
        for language, trial in trials.items()
    ]
    return [Table("The instruction's language", rows)]


def _translated(lab: Lab, text: str) -> str | None:
    """By the teacher, if there is one. None if it fails, or only copies the text."""
    knowledge, settings = lab.knowledge, lab.project.settings
    model = knowledge.workspace.roles.named(settings.teacher or settings.model)
    pipeline = Pipeline(knowledge, starting_recipe(knowledge, Method.DAIL), judged=False, model=model)
    target = pipeline.run([text])[0].target
    return target if target and not any(near_copies([target], [text])) else None
