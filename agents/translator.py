"""The translator: a DSPy module that prompts a model and cleans its reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import dspy

from ..core.chat import Reply, Request
from ..core.errors import ModelUnavailableError
from ..core.languages import LanguagePair
from ..core.recipes import Aid, Recipe
from ..core.segments import Segment
from ..core.verdicts import Reason
from ..models import Completer
from ..prompts import frame, stop_marks, translation_prompt
from .briefer import Brief, Briefer
from .cleaning import clean_translation
from .dspy_bridge import Shared, predict_with
from .revision import without_deletions

_ROOM_FACTOR = 2
_ROOM_MARGIN = 60
_REASONING_ROOM_FACTOR = 4


@dataclass(frozen=True)
class _Parts(Shared):
    model: Completer
    languages: LanguagePair
    briefer: Briefer


class Translator(dspy.Module):  # type: ignore[misc]
    """`translator(source=...)` gives a prediction with a `translation`.

    Any DSPy optimizer can tune it: the instruction it sets replaces the recipe's, and the demonstrations it
    sets come before the retrieved ones.
    """

    def __init__(self, model: Completer, languages: LanguagePair, recipe: Recipe, briefer: Briefer) -> None:
        super().__init__()
        self._parts = _Parts(model, languages, briefer)
        self._recipe = recipe
        self.predict = dspy.Predict(dspy.Signature("source -> translation", recipe.instruction))
        self._first_instruction = self.predict.signature.instructions

    @property
    def recipe(self) -> Recipe:
        """With the instruction that an optimizer has set. An empty one, which DSPy fills in, stays empty."""
        instruction = self.predict.signature.instructions
        if not self._recipe.instruction and instruction == self._first_instruction:
            return self._recipe
        return replace(self._recipe, instruction=instruction)

    def forward(self, source: str) -> Any:
        def answer() -> dict[str, Any]:
            (reply,) = self.translate(self._parts.briefer.briefs([Segment(source)]))
            if reply.error:
                raise ModelUnavailableError(reply.error)
            return {"translation": reply.text}

        return predict_with(self.predict, self._parts.model, answer, source=source)

    def translate(
        self, briefs: Sequence[Brief], faults: Sequence[Sequence[Reason]] | None = None
    ) -> list[Reply]:
        """Cleaned replies for a whole batch. `faults` names what was wrong with an earlier try at each."""
        named = faults or [()] * len(briefs)
        replies = self._parts.model.complete(list(map(self.request, briefs, named)))
        # A prompt that is too long loses its least relevant demonstrations, never its input.
        crowded = [i for i, reply in enumerate(replies) if reply.overflow and briefs[i].demonstrations]
        cleaned = list(map(self._cleaned, briefs, replies))
        if crowded:
            shorter = [_with_half_the_demonstrations(briefs[i]) for i in crowded]
            for i, reply in zip(crowded, self.translate(shorter, [named[i] for i in crowded]), strict=True):
                cleaned[i] = reply
        return cleaned

    def request(self, brief: Brief, faults: Sequence[Reason] = ()) -> Request:
        recipe = self.recipe
        tuned = [
            (Segment(demo["source"]), demo["translation"])
            for demo in self.predict.demos
            if "translation" in demo
        ]
        room = _ROOM_FACTOR * brief.expected_characters + _ROOM_MARGIN
        return Request(
            translation_prompt(
                recipe, self._parts.languages, [*tuned, *brief.demonstrations], brief.segment, faults
            ),
            max_characters=room * (_REASONING_ROOM_FACTOR if recipe.reasoning else 1),
            single_line=not recipe.reasoning and "\n" not in brief.segment.source,
            anchor=brief.anchor,
            completion=recipe.completion,
            stop=stop_marks(recipe, self._parts.languages, brief.segment.source) if recipe.completion else (),
            beams=recipe.beams,
        )

    def _cleaned(self, brief: Brief, reply: Reply) -> Reply:
        recipe, languages, source = self._recipe, self._parts.languages, brief.segment.source
        if recipe.completion:
            reply = _up_to(stop_marks(recipe, languages, source), reply)
        text = reply.text
        if text.count(":") > source.count(":"):
            text = text.lstrip().removeprefix(frame(recipe.template, recipe.prompt_language, languages).cue)
        text = clean_translation(text, source, languages, recipe.reasoning)
        if self._recipe.aid is Aid.DRAFT_ONLY and brief.anchor and not reply.cut_off:
            text = without_deletions(brief.segment.draft, text)
        return replace(reply, text=text)


def _up_to(stops: Sequence[str], reply: Reply) -> Reply:
    """Not every server obeys `stop`. A reply that ran past one was whole, wherever it ended."""
    text = reply.text.lstrip()
    ends = [text.index(stop) for stop in stops if stop in text]
    return replace(reply, text=text[: min(ends)], cut_off=False) if ends else reply


def _with_half_the_demonstrations(brief: Brief) -> Brief:
    return replace(brief, demonstrations=brief.demonstrations[(len(brief.demonstrations) + 1) // 2 :])
