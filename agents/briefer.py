"""Gathering all that a model is told about a segment: demonstrations, a draft, hints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from ..core.chat import Anchor
from ..core.pairs import Pair
from ..core.recipes import Aid, Recipe
from ..core.segments import Segment
from ..stores.lexicon import Direction
from ..stores.lexicon.tokens import tokenize
from ..stores.pool import Pool
from ..stores.term_index import TermIndex, without_matches
from .drafter import Drafter
from .retriever import Retriever

Drafts = Callable[[Sequence[str]], list[str]]


class Sources(Protocol):
    """What a briefer draws on. Each is built only if the recipe asks for it."""

    @property
    def pool(self) -> Pool: ...

    @property
    def lexicon(self) -> Direction: ...

    @property
    def drafter(self) -> Drafter: ...

    def draft(self, source: str, glossary: TermIndex) -> str: ...
    def glossary_for(self, recipe: Recipe) -> TermIndex: ...

    def chosen(self, recipe: Recipe, sources: Sequence[str]) -> list[list[Pair]] | None: ...


@dataclass(frozen=True, slots=True)
class Brief:
    segment: Segment
    demonstrations: Sequence[tuple[Segment, str]]
    expected_characters: int
    anchor: Anchor | None = None


class Briefer:
    def __init__(self, sources: Sources, recipe: Recipe, seed: int, model_drafts: Drafts | None) -> None:
        self._sources = sources
        self._recipe = recipe
        self._retriever = Retriever(sources.pool, recipe, seed)
        self._model_drafts = model_drafts
        self.glossary = sources.glossary_for(recipe)

    def drafts(self, texts: Sequence[str]) -> list[str]:
        if self._model_drafts:
            return self._model_drafts(texts)
        return [self._sources.draft(text, self.glossary) for text in texts]

    def briefs(
        self, segments: Sequence[Segment], chosen: Sequence[Sequence[Pair]] | None = None
    ) -> list[Brief]:
        """`chosen` gives each segment's demonstrations, in place of those that the recipe would retrieve."""
        if chosen is None:
            texts = [segment.source for segment in segments]
            chosen = self._sources.chosen(self._recipe, texts) or self._retriever.demonstrations(texts)
        distinct = list(dict.fromkeys(pair for pairs in chosen for pair in pairs))
        shown = {
            pair: (segment, pair.target)
            for pair, segment in zip(distinct, self._shown(distinct), strict=True)
        }
        return [
            Brief(
                segment,
                [shown[pair] for pair in pairs],
                self._expected_characters(segment.source),
                self._anchor(segment),
            )
            for segment, pairs in zip(self._aided(segments), chosen, strict=True)
        ]

    def drafted(self, segments: Sequence[Segment]) -> list[Segment]:
        """Each with a draft: the caller's, if it brought one."""
        fresh = iter(self.drafts([segment.source for segment in segments if not segment.draft]))
        return [segment if segment.draft else replace(segment, draft=next(fresh)) for segment in segments]

    def _aided(self, segments: Sequence[Segment]) -> list[Segment]:
        if self.glossary:
            segments = [replace(each, terms=self.glossary.terms_in(each.source)) for each in segments]
        if self._recipe.aid.shows_draft:
            return self.drafted(segments)
        if self._recipe.aid is Aid.HINTS:
            return [replace(segment, hints=self._hints(segment.source)) for segment in segments]
        return list(segments)

    def _hints(self, text: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
        """The lexicon has no say on the glossary's terms."""
        tokens = tokenize(text)
        rest = without_matches(tokens, self.glossary.binding(tokens))
        return tuple((word, tuple(options)) for word, options in self._sources.lexicon.hints(rest))

    def _shown(self, pairs: Sequence[Pair]) -> list[Segment]:
        if not self._recipe.aid.shows_draft:
            return [Segment(pair.source) for pair in pairs]
        if self._model_drafts:
            return self.drafted([Segment(pair.source) for pair in pairs])
        # A draft that had learned from its own pair would be perfect, and teach the model only to copy.
        return [
            Segment(pair.source, self._sources.drafter.draft(pair.source, without=[pair.id]))
            for pair in pairs
        ]

    def _anchor(self, segment: Segment) -> Anchor | None:
        if not (segment.draft and self._recipe.anchor):
            return None
        alternatives = tuple(self._sources.drafter.alternatives(segment.source, self.glossary))
        return Anchor(segment.draft, self._recipe.anchor, self._recipe.latitude, alternatives)

    def _expected_characters(self, text: str) -> int:
        """With no fit, the source's bytes: dense scripts take more of them, and grow in translation."""
        fit = self._sources.pool.trusted.length_ratio
        return round(len(text) * max(fit.mean, 1)) if fit else len(text.encode())
