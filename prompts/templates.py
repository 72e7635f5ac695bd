"""The six templates of Zhang et al. (2023, table 1), in their three languages."""

from dataclasses import dataclass
from functools import lru_cache

import langcodes

from ..core.languages import LanguagePair
from ..core.recipes import PromptLanguage, Template

_WORDING = {
    PromptLanguage.ENGLISH: ("{target}:", "Translate to {target}:", "Translate from {source} to {target}:"),
    PromptLanguage.GERMAN: ("{target}:", "Übersetze auf {target}:", "Übersetze von {source} auf {target}:"),
    PromptLanguage.CHINESE: ("{target}:", "翻译成{target}:", "从{source}翻译成{target}:"),
}
# Whether the source is labelled with its language, and which wording asks for the translation.
_SHAPES = {
    Template.CHAT: (True, 0),
    Template.A: (True, 0),
    Template.B: (False, 0),
    Template.C: (False, 1),
    Template.D: (False, 2),
    Template.E: (True, 1),
    Template.F: (True, 2),
}


@dataclass(frozen=True, slots=True)
class Frame:
    """What a template puts around a source."""

    label: str
    cue: str


@lru_cache(maxsize=256)
def frame(template: Template, language: PromptLanguage, languages: LanguagePair) -> Frame:
    source, target = (
        each.name
        if language == PromptLanguage.ENGLISH or not each.script
        else langcodes.Language.get(each.code).language_name(language)
        for each in (languages.source, languages.target)
    )
    is_labelled, wording = _SHAPES[template]
    cue = _WORDING[language][wording].format(source=source, target=target)
    return Frame(f"{source}: " if is_labelled else "", cue)
