"""Translating through English (Zhang et al. 2023, section 6)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..agents.briefer import Brief, Briefer
from ..agents.dspy_bridge import Shared
from ..agents.translator import Translator
from ..core.chat import Reply, Usage
from ..core.errors import InputError
from ..core.languages import Language, LanguagePair
from ..core.recipes import Aid, Recipe
from ..core.segments import Segment
from ..core.verdicts import Reason
from ..models import Completer
from ..prompts import first_instruction
from .demonstrations import bare
from .knowledge import Knowledge


def pivot_language(languages: LanguagePair) -> Language:
    if languages.source.matches("en") or languages.target.matches("en"):
        raise InputError("`pivot` goes through English, so it needs a project of two other languages.")
    return Language.named("eng_Latn")


@dataclass(frozen=True)
class _Hops(Shared):
    knowledge: Knowledge
    model: Completer
    briefer: Briefer
    english: Language

    def into_english(self, language: Language, recipe: Recipe) -> Translator:
        languages = LanguagePair(language, self.english)
        return Translator(self.model, languages, bare(recipe, first_instruction(languages)), self.briefer)

    def out_of_english(self, recipe: Recipe) -> Translator:
        own = self.knowledge.languages
        recipe = replace(
            recipe,
            instruction=recipe.instruction.replace(own.source.name, self.english.name),
            aid=Aid.DRAFT if recipe.aid.shows_draft else recipe.aid,
        )
        return Translator(self.model, LanguagePair(self.english, own.target), recipe, self.briefer)


class PivotTranslator(Translator):
    """The second hop gets all that is known of a segment: its notes, terms, draft and faults.

    The pool has no English, so each demonstration's is back-translated from its target, once.
    """

    def __init__(self, knowledge: Knowledge, model: Completer, recipe: Recipe, briefer: Briefer) -> None:
        super().__init__(model, knowledge.languages, recipe, briefer)
        self._hops = _Hops(knowledge, model, briefer, pivot_language(knowledge.languages))

    def translate(
        self, briefs: Sequence[Brief], faults: Sequence[Sequence[Reason]] | None = None
    ) -> list[Reply]:
        english, usage = self._english([target for each in briefs for _, target in each.demonstrations])
        shown = [
            [(each, target) for each, target in brief.demonstrations if english.get(target)]
            for brief in briefs
        ]
        replies = self._hops.into_english(self._hops.knowledge.languages.source, self.recipe).translate(
            [
                _plain(
                    brief.segment.source, [(Segment(each.source), english[target]) for each, target in pairs]
                )
                for brief, pairs in zip(briefs, shown, strict=True)
            ]
        )
        onward = {
            i: replace(
                briefs[i],
                segment=replace(briefs[i].segment, source=reply.text),
                demonstrations=[(replace(each, source=english[target]), target) for each, target in shown[i]],
            )
            for i, reply in enumerate(replies)
            if reply.text and not reply.cut_off
        }
        seconds = self._hops.out_of_english(self.recipe).translate(
            list(onward.values()), faults and [faults[i] for i in onward]
        )
        # English is never handed on as the translation.
        replies = [replace(reply, text="") for reply in replies]
        for i, second in zip(onward, seconds, strict=True):
            replies[i] = replace(second, usage=second.usage + replies[i].usage)
        return [replace(reply, usage=reply.usage + usage) for reply in replies[:1]] + replies[1:]

    def _english(self, targets: Sequence[str]) -> tuple[dict[str, str], Usage]:
        knowledge, targets = self._hops.knowledge, list(filter(None, targets))
        translator = self._hops.into_english(knowledge.languages.target, self.recipe)
        replies: list[Reply] = []

        def translate(new: Sequence[str]) -> list[str | None]:
            replies.extend(translator.translate([_plain(text, []) for text in new]))
            return [None if each.error else "" if each.cut_off else each.text for each in replies]

        scope = (
            "pivot",
            knowledge.workspace.roles.identity(self._hops.model.name),
            knowledge.reverse,
            translator.recipe,
        )
        texts = [text or "" for text in knowledge.workspace.memo.each(scope, targets, translate)]
        return dict(zip(targets, texts, strict=True)), sum((each.usage for each in replies), Usage())


def _plain(text: str, demonstrations: Sequence[tuple[Segment, str]]) -> Brief:
    return Brief(Segment(text), demonstrations, len(text.encode()))
