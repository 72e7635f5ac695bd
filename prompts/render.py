"""Filling the templates. Users' text enters only as values, so it is never read as a template."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from ..core.chat import Message
from ..core.languages import LanguagePair
from ..core.recipes import Recipe
from ..core.segments import Segment
from ..core.translations import BadCase
from ..core.verdicts import Reason

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)


def _quoted(text: str) -> str:
    return '"' + " ".join(text.split()).replace('"', '\\"') + '"'


_templates.filters["quoted"] = _quoted


@dataclass(frozen=True, slots=True)
class PastInstruction:
    instruction: str
    bleu: float | None = None
    chrf: float | None = None


def first_instruction(languages: LanguagePair) -> str:
    return _render("instruction", languages)


def translation_prompt(
    recipe: Recipe,
    languages: LanguagePair,
    demonstrations: Sequence[tuple[Segment, str]],
    segment: Segment,
    faults: Sequence[Reason] = (),
) -> tuple[Message, ...]:
    """What changes from one segment to the next comes last, so that a prefix cache serves the rest."""

    def turn(segment: Segment, reasoning: bool = False, faults: Sequence[Reason] = ()) -> Message:
        named = [fault.description for fault in faults]
        return Message(
            "user",
            _render("segment", languages, aid=recipe.aid, segment=segment, reasoning=reasoning, faults=named),
        )

    messages = [
        Message(
            "system",
            _render("system", languages, instruction=recipe.instruction, aid=recipe.aid, style=recipe.style),
        )
    ]
    for shown, target in demonstrations:
        messages += [turn(shown), Message("assistant", target)]
    return (*messages, turn(segment, recipe.reasoning, faults))


def writer_instruction(languages: LanguagePair) -> str:
    return _render("writer", languages)


def rewrite_prompt(
    task: str,
    languages: LanguagePair,
    history: Sequence[PastInstruction],
    bad_cases: Sequence[BadCase],
    max_words: int,
) -> tuple[Message, ...]:
    ascending = sorted(history, key=lambda past: (past.bleu or 0, past.chrf or 0))
    text = _render("rewrite", languages, history=ascending, bad_cases=bad_cases, max_words=max_words)
    return Message("system", task), Message("user", text)


def _render(name: str, languages: LanguagePair, **values: object) -> str:
    template = _templates.get_template(f"{name}.jinja")
    return template.render(source=languages.source, target=languages.target, **values).strip()
