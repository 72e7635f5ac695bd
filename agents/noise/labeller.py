"""Natural noise in ten kinds: labelled by rules, then by a model, then corrected (Pan et al., 4.1.2)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ...core.chat import Request
from ...core.errors import ModelUnavailableError
from ...core.languages import LanguagePair
from ...core.noise import NaturalNoise
from ...core.segments import fingerprint, segment_key
from ...models import Completer
from ...prompts.noise import labelling_prompt
from ..cleaning import without_thoughts
from .rules import kinds_by_rule

Corrections = Mapping[str, Collection[NaturalNoise]]

_EXAMPLES_SHOWN = 8
_LONGEST_EXAMPLE = 300
_REPLY_CHARACTERS = 120


class LabelledBy(StrEnum):
    RULE = "rule"
    MODEL = "model-labelled"
    FILE = "file"


@dataclass(frozen=True, slots=True)
class Labelled:
    text: str
    kinds: dict[NaturalNoise, LabelledBy]


class Labeller:
    """A correction settles its own text, and shows the model how to label others."""

    def __init__(self, languages: LanguagePair, corrections: Corrections, model: Completer | None) -> None:
        self._languages = languages
        self._model = model
        self._corrected = {segment_key(text): kinds for text, kinds in corrections.items()}
        short = sorted((text for text in corrections if len(text) <= _LONGEST_EXAMPLE), key=fingerprint)
        self._examples = [(text, corrections[text]) for text in short[:_EXAMPLES_SHOWN]]

    def label(self, texts: Sequence[str]) -> list[Labelled]:
        found = {
            text: dict.fromkeys(self._corrected[key], LabelledBy.FILE)
            for text in texts
            if (key := segment_key(text)) in self._corrected
        }
        others = [text for text in dict.fromkeys(texts) if text and text not in found]
        for text, guessed in zip(others, self._by_model(others), strict=True):
            found[text] = dict.fromkeys(guessed, LabelledBy.MODEL)
            found[text] |= dict.fromkeys(self._by_rule(text), LabelledBy.RULE)
        return [Labelled(text, dict(sorted(found.get(text, {}).items()))) for text in texts]

    def _by_rule(self, text: str) -> set[NaturalNoise]:
        is_simplified_chinese = self._languages.source.code.endswith("_Hans")
        return kinds_by_rule(text) - (set() if is_simplified_chinese else {NaturalNoise.DIALECT})

    def _by_model(self, texts: Sequence[str]) -> list[set[NaturalNoise]]:
        if not (self._model and texts):
            return [set() for _ in texts]
        prompts = (labelling_prompt(self._languages, self._examples, text) for text in texts)
        replies = self._model.complete(
            [Request(each, _REPLY_CHARACTERS, single_line=True) for each in prompts]
        )
        if error := next((reply.error for reply in replies if reply.error), None):
            raise ModelUnavailableError(error)
        answers = (without_thoughts(reply.text).partition("\n")[0] for reply in replies)
        # The rule sees emojis better than a model does.
        return [set(NaturalNoise.listed_in(answer)[0]) - {NaturalNoise.EMOJIS} for answer in answers]
