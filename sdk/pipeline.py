"""The one pipeline: retrieve, draft, prompt, clean, judge, repair. Every method is a recipe for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ..agents.briefer import Brief, Briefer
from ..core.chat import Reply, Usage
from ..core.errors import InputError
from ..core.length_ratio import MIN_PAIRS_TO_FIT
from ..core.pairs import Pair
from ..core.placeholders import are_intact, is_only_placeholders
from ..core.recipes import Aid, Recipe
from ..core.segments import Segment
from ..core.translations import BadCase, Translation, Via
from ..core.verdicts import Reason, Verdict
from ..models import Completer
from .chunks import in_chunks
from .knowledge import Knowledge
from .model_drafts import ModelDrafts

if TYPE_CHECKING:
    from ..agents.translator import Translator

_NOT_A_TRANSLATION = (Reason.EMPTY, Reason.CUT_OFF, Reason.REFUSAL, Reason.OBEYED, Reason.PLACEHOLDERS)


@dataclass(frozen=True)
class _Attempt:
    reply: Reply
    verdict: Verdict | None
    via: Via

    @property
    def reasons(self) -> tuple[Reason, ...]:
        return self.verdict.reasons if self.verdict else ()

    @property
    def merit(self) -> tuple[bool, bool, float]:
        if self.verdict is None:
            return False, False, -1.0
        return not self.verdict.hard_failure, self.verdict.accepted, self.verdict.score


class Pipeline:
    def __init__(
        self, knowledge: Knowledge, recipe: Recipe, *, judged: bool = True, model: Completer | None = None
    ) -> None:
        """Unless `judged`, the judge is asked only where the recipe acts on its verdicts."""
        if not recipe.calls_model and not (knowledge.pool.trusted.pairs or knowledge.glossary_for(recipe)):
            raise InputError("A draft needs pairs to learn from; run `everglot add` or `everglot bootstrap`.")
        self.recipe = recipe
        self._knowledge = knowledge
        self._judged = judged or recipe.repair
        self._model = model
        workspace = knowledge.workspace
        name = workspace.settings.draft_model
        self._model_drafts = ModelDrafts(knowledge, name) if name and recipe.calls_model else None
        self.briefer = Briefer(knowledge, recipe, workspace.settings.seed, self._model_drafts)

    @cached_property
    def model(self) -> Completer:
        return self._model or self._knowledge.workspace.roles.translator

    @cached_property
    def translator(self) -> "Translator":
        from ..agents.translator import Translator
        from .pivot import PivotTranslator

        if self.recipe.pivot:
            return PivotTranslator(self._knowledge, self.model, self.recipe, self.briefer)
        return Translator(self.model, self._knowledge.languages, self.recipe, self.briefer)

    def warm_up(self, source: str) -> None:
        """Do the work that is needed only once, such as loading the model and embedding the pool."""
        if self._judged:
            self._knowledge.prepare_judge(self.recipe)
        if self.recipe.calls_model:
            self.translator.translate([])
            self.briefer.briefs([Segment(source)])
        else:
            self.briefer.drafts([source])

    def foresee(self, segments: Sequence[Segment]) -> None:
        """Have a batch embedded while the one before it is translated."""
        if self.recipe.embeds_segments and self._knowledge.pool.trusted.pairs:
            sources = [each.source for each in segments if not self.without_model(each)]
            self._knowledge.workspace.embedder.foresee(sources)

    def run(
        self, texts: Sequence[str | Segment], demonstrations: Sequence[Sequence[Pair]] | None = None
    ) -> list[Translation]:
        """One translation a text, in order. One that comes twice is paid for once.

        `demonstrations` gives each text's own, in place of those that the recipe would retrieve.
        """
        segments = [Segment(text) if isinstance(text, str) else text for text in texts]
        if size := self.recipe.chunk_sentences:
            languages = self._knowledge.languages
            return in_chunks(self._run, languages, size, self.without_model, segments, demonstrations)
        return self._run(segments, demonstrations)

    def _run(
        self, segments: Sequence[Segment], demonstrations: Sequence[Sequence[Pair]] | None
    ) -> list[Translation]:
        tasks = list(zip(segments, map(tuple, demonstrations or [()] * len(segments)), strict=True))
        done = {task: known for task in tasks if (known := self.without_model(task[0]))}
        if todo := [task for task in dict.fromkeys(tasks) if task not in done]:
            segments, shown = [segment for segment, _ in todo], [pairs for _, pairs in todo]
            fresh = (
                self._by_model(segments, shown if demonstrations else None)
                if self.recipe.calls_model
                else self._by_draft(segments)
            )
            done.update(zip(todo, fresh, strict=True))
        results = []
        for task in tasks:
            results.append(replace(done[task], reverse=self._knowledge.reverse))
            done[task] = replace(done[task], usage=Usage())
        return results

    def without_model(self, segment: Segment) -> Translation | None:
        """The answer, if there is nothing to translate or a person has translated it."""
        source = segment.source
        if source and self.recipe.reuse and (known := self._knowledge.remembered(segment)):
            return Translation(source, known, Verdict(1.0), Via.MEMORY)
        if not source or is_only_placeholders(source):
            return Translation(source, source, Verdict(1.0), Via.GIVEN)
        return None

    def _by_draft(self, segments: Sequence[Segment]) -> list[Translation]:
        texts = [segment.source for segment in segments]
        drafts = [Reply(segment.draft) for segment in self.briefer.drafted(segments)]
        return [
            _failed_for((Reason.PLACEHOLDERS,), Translation(text, each.reply.text, each.verdict, Via.DRAFT))
            for text, each in zip(texts, self._attempts(texts, drafts, Via.DRAFT), strict=True)
        ]

    def _by_model(
        self, segments: Sequence[Segment], demonstrations: Sequence[Sequence[Pair]] | None
    ) -> list[Translation]:
        translator, texts = self.translator, [segment.source for segment in segments]
        if self._judged:
            # First, so that a scorer that cannot be had does not waste paid replies.
            self._knowledge.prepare_judge(self.recipe)
        briefs = self.briefer.briefs(segments, demonstrations)
        firsts = self._attempts(texts, translator.translate(briefs), Via.MODEL)
        seconds = self._repairs(briefs, firsts) if self.recipe.repair else {}
        results = [self._settled(brief, firsts[i], seconds.get(i)) for i, brief in enumerate(briefs)]
        if self._model_drafts:
            results[0] = replace(results[0], usage=results[0].usage + self._model_drafts.take_usage())
        return results

    def _attempts(self, texts: Sequence[str], replies: Sequence[Reply], via: Via) -> list[_Attempt]:
        verdicts: dict[int, Verdict] = {}
        for i, reply in enumerate(replies):
            if not reply.error and (reply.cut_off or not reply.text):
                blank = Reason.REFUSAL if reply.refused else Reason.EMPTY
                verdicts[i] = Verdict(0.0, (Reason.CUT_OFF if reply.cut_off else blank,))
            elif not (reply.error or self._judged or are_intact(texts[i], reply.text)):
                verdicts[i] = Verdict(0.0, (Reason.PLACEHOLDERS,))
        if self._judged:
            whole = [i for i, reply in enumerate(replies) if not reply.error and i not in verdicts]
            judged = self._knowledge.judge([(texts[i], replies[i].text) for i in whole], self.recipe)
            verdicts.update(zip(whole, judged, strict=True))
        return [_Attempt(reply, verdicts.get(i), via) for i, reply in enumerate(replies)]

    def _repairs(self, briefs: Sequence[Brief], firsts: Sequence[_Attempt]) -> dict[int, _Attempt]:
        faults = {i: first.reasons for i, first in enumerate(firsts) if first.reasons}
        again = [briefs[i] for i in faults]
        replies = self.translator.translate(again, list(faults.values())) if again else []
        attempts = self._attempts([brief.segment.source for brief in again], replies, Via.REPAIR)
        return dict(zip(faults, attempts, strict=True))

    def _settled(self, brief: Brief, first: _Attempt, second: _Attempt | None) -> Translation:
        kept = second if second and second.merit > first.merit else first
        result = Translation(
            brief.segment.source,
            kept.reply.text,
            kept.verdict,
            kept.via,
            kept.reply.error,
            BadCase(brief.segment.source, first.reply.text, first.reasons) if first.reasons else None,
            first.reply.usage + (second.reply.usage if second else Usage()),
            model=self.model.name,
        )
        is_unusable = kept.verdict is not None and kept.verdict.hard_failure
        # An editor that sees neither the source nor the glossary cannot know better than the draft.
        is_unusable |= self.recipe.aid is Aid.DRAFT_ONLY and Reason.GLOSSARY in kept.reasons
        if is_unusable and self.recipe.repair and (draft := self._fallback(brief.segment)):
            return replace(result, target=draft, via=Via.DRAFT)
        return _failed_for(_NOT_A_TRANSLATION, result)

    def _fallback(self, segment: Segment) -> str:
        """The first draft that keeps the placeholders."""
        source = segment.source
        draft = segment.draft or (self._model_drafts([source])[0] if self._model_drafts else "")
        # A lexicon from a handful of pairs only copies the source, which is no translation either.
        can_draft = len(self._knowledge.pool.trusted.pairs) >= MIN_PAIRS_TO_FIT
        if can_draft and not (draft and are_intact(source, draft)):
            draft = self._knowledge.draft(source, self.briefer.glossary)
        return draft if are_intact(source, draft) else ""


def _failed_for(faults: Sequence[Reason], result: Translation) -> Translation:
    fault = next((reason for reason in result.reasons if reason in faults), None)
    return replace(result, target="", error=fault.description) if fault else result
