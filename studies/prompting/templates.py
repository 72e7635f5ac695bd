"""Zero-shot quality by template, line break, prompt language, completion and beam size (table 1)."""

from dataclasses import replace
from itertools import product

from ...core.recipes import PromptLanguage, Template
from ...models import LOCAL_PREFIX
from ..lab import Lab
from ..options import Beams, Several, StudyOptions
from ..tables import Table, described
from ..trials import measured


class Options(StudyOptions):
    templates: Several[Template] = tuple(Template)
    line_breaks: Several[bool] = (True, False)
    prompt_languages: Several[PromptLanguage] = tuple(PromptLanguage)
    completions: Several[bool] | None = None
    beam_sizes: Several[Beams] | None = None
    """With `completions`, tried on the best template; by default, only where the model has them."""


def run(lab: Lab, options: Options) -> list[Table]:
    trials = [
        lab.run(
            {"Language": language, "Line break": line_break, "Template": template},
            lab.recipe(template=template, line_break=line_break, prompt_language=language),
        )
        for language, line_break, template in product(
            options.prompt_languages, options.line_breaks, options.templates
        )
    ]
    best, usual = max(trials, key=lambda trial: trial.chrf.value), lab.recipe()
    is_open = lab.project.settings.model.startswith((LOCAL_PREFIX, "hosted_vllm/"))
    decodings = [
        lab.run(
            {"Completion": completion, "Beams": beams},
            replace(best.recipe or usual, completion=completion, beams=beams),
        )
        for completion, beams in product(
            options.completions or dict.fromkeys([usual.completion, is_open != usual.completion]),
            options.beam_sizes or ((1, 2, 4) if is_open else (1,)),
        )
    ]
    lab.notes.append(
        "Gains are over a table's first row. The best template is flattered by being picked here."
    )
    return [
        Table(title, [trial.setting | measured(trial, group[0]) for trial in group])
        for title, group in (
            ("Templates, zero-shot", trials),
            (f"Decoding, with the best of them ({described(best.setting)})", decodings),
        )
    ]
