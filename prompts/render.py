"""Filling the templates. Users' text enters only as values, so it is never read as a template."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from ..core.chat import Message, as_text
from ..core.languages import Language, LanguagePair
from ..core.recipes import Recipe, Template
from ..core.segments import Segment
from ..core.translations import BadCase
from ..core.verdicts import Reason
from .framing import GLOBALS
from .templates import frame

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)


def _quoted(text: str) -> str:
    return '"' + " ".join(text.split()).replace('"', '\\"') + '"'


_templates.filters["quoted"] = _quoted
_templates.globals.update(GLOBALS)


@dataclass(frozen=True, slots=True)
class PastInstruction:
    instruction: str
    bleu: float | None = None
    chrf: float | None = None


def first_instruction(languages: LanguagePair) -> str:
    return render("instruction", languages)


def translation_prompt(
    recipe: Recipe,
    languages: LanguagePair,
    demonstrations: Sequence[tuple[Segment, str]],
    segment: Segment,
    faults: Sequence[Reason] = (),
) -> tuple[Message, ...]:
    """What changes from one segment to the next comes last, so that a prefix cache serves the rest."""

    is_text = recipe.completion or recipe.template != Template.CHAT

    def turn(segment: Segment, pair: LanguagePair, is_last: bool = False) -> str:
        reasoning = is_last and recipe.reasoning
        around = frame(recipe.template, recipe.prompt_language, pair)
        text = render(
            "segment",
            pair,
            aid=recipe.aid,
            segment=segment,
            reasoning=reasoning,
            faults=[fault.description for fault in faults if is_last],
            is_last=is_last,
            label=around.label,
            cue=around.cue,
        )
        # In one running text, only the cue shows where an answer starts.
        if text.endswith(f"\n{around.cue}") or (is_text and not reasoning):
            return text.removesuffix(f"\n{around.cue}") + ("\n" if recipe.line_break else " ") + around.cue
        return text

    codes = recipe.demonstration_languages
    theirs = LanguagePair(*map(Language.named, codes.split(">"))) if codes else languages
    their_frame = frame(recipe.template, recipe.prompt_language, theirs)
    turns: list[Message] = []
    one_sided: list[str] = []
    for shown, target in demonstrations:
        if shown.source and target:
            turns += [Message("user", turn(shown, theirs)), Message("assistant", target)]
        else:
            one_sided.append(f"{their_frame.cue} {target}" if target else their_frame.label + shown.source)
    turns.append(Message("user", "\n\n".join([*one_sided, turn(segment, languages, is_last=True)])))
    system = render("system", languages, instruction=recipe.instruction, aid=recipe.aid, style=recipe.style)
    opening = [Message("system", system)] if system else []
    return (*opening, Message("user", as_text(turns))) if is_text else (*opening, *turns)


def stop_marks(recipe: Recipe, languages: LanguagePair, source: str) -> tuple[str, ...]:
    """What shows that a model which continues the prompt has gone on past its translation."""
    around = frame(recipe.template, recipe.prompt_language, languages)
    label = around.label.strip()
    if recipe.reasoning:
        return (f"\n\n{label}",) if label else ()
    breaks = max(map(len, re.findall("\n+", re.sub(r"[^\S\n]", "", source))), default=0)
    # A source with a colon may itself spell the template's words, which are then to be translated.
    words = () if ":" in source or "：" in source else (label, around.cue)
    return ("\n" * (breaks + 1), *filter(None, words))


def writer_instruction(languages: LanguagePair) -> str:
    return render("writer", languages)


def rewrite_prompt(
    task: str,
    languages: LanguagePair,
    history: Sequence[PastInstruction],
    bad_cases: Sequence[BadCase],
    max_words: int,
) -> tuple[Message, ...]:
    ascending = sorted(history, key=lambda past: (past.bleu or 0, past.chrf or 0))
    text = render("rewrite", languages, history=ascending, bad_cases=bad_cases, max_words=max_words)
    return Message("system", task), Message("user", text)


def render(name: str, languages: LanguagePair, **values: object) -> str:
    template = _templates.get_template(f"{name}.jinja")
    return template.render(
        languages=languages, source=languages.source, target=languages.target, **values
    ).strip()
