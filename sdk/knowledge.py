"""What a project knows at one moment, in one direction: its pool and glossary, and what is learned."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ..agents.drafter import Drafter
from ..agents.judge import Judge, unscored, with_rules
from ..core.errors import ModelUnavailableError
from ..core.pairs import Pair, Side
from ..core.placeholders import are_intact, with_numbered_arguments
from ..core.recipes import Recipe
from ..core.segments import Segment
from ..core.verdicts import Verdict
from ..core.words import fold
from ..stores.lexicon import Direction, Entry
from ..stores.pool import Pool
from ..stores.term_index import NO_TERMS, TermIndex
from .lessons import Lessons, PartialLessons

if TYPE_CHECKING:
    from .workspace import Workspace


class Knowledge:
    def __init__(self, workspace: "Workspace", reverse: bool, pool: Pool, lessons: Lessons) -> None:
        self.workspace = workspace
        self.reverse = reverse
        self.languages = workspace.languages.turned(reverse)
        self.pool = pool
        self._lessons = lessons

    @classmethod
    def renewed(cls, workspace: "Workspace", reverse: bool, earlier: "Knowledge | None") -> "Knowledge":
        """The present state, keeping from an `earlier` one whatever still holds."""
        pool = workspace.pools.current(reverse)
        lessons = Lessons(workspace, reverse, pool.trusted)
        return cls(
            workspace,
            reverse,
            pool,
            earlier._lessons if earlier and earlier._lessons.match(lessons) else lessons,
        )

    def without(self, ids: Collection[int], texts: Collection[str] = ()) -> "Knowledge":
        """As if the project had never had these pairs and this monolingual text: they reach no retrieval,
        lexicon, draft or judge."""
        if not (ids or texts):
            return self
        pool, hidden = self.pool.without(ids), self._lessons.hidden_text.union(texts)
        lessons = PartialLessons(self.workspace, self.reverse, pool.trusted, hidden)
        return Knowledge(self.workspace, self.reverse, pool, lessons)

    @property
    def state(self) -> object:
        """Changes with all that people and teachers have taught. It belongs in the key of a kept result."""
        record, hidden = self.workspace.record, sorted(self._lessons.hidden_text)
        return self.pool.trusted.digest, record.pairs.monolingual_state(), hidden, record.glossary.state()

    @property
    def lexicon(self) -> Direction:
        return self._lessons.lexicon

    @property
    def drafter(self) -> Drafter:
        return self._lessons.drafter

    def draft(self, source: str, glossary: TermIndex = NO_TERMS) -> str:
        return self._lessons.draft(source, glossary)

    def glossary_for(self, recipe: Recipe) -> TermIndex:
        return self.workspace.term_index(self.reverse) if recipe.uses_glossary else NO_TERMS

    def monolingual(self, side: Side) -> list[str]:
        """The text in this direction's source or target language."""
        return self._lessons.monolingual(side.other if self.reverse else side)

    def chosen(self, recipe: Recipe, sources: Sequence[str]) -> list[list[Pair]] | None:
        """The demonstrations, where the recipe has them ranked or made and not retrieved."""
        from .demonstrations import chosen

        return chosen(self, recipe, sources)

    def remembered(self, segment: Segment) -> str | None:
        """A person's translation of this very segment, unless it breaks the placeholders."""
        known = self.pool.human_translation(segment.source, segment.context)
        # A person who numbered the arguments knew that the program allows it. A model would not.
        sources = segment.source, with_numbered_arguments(segment.source)
        return known if known and any(are_intact(source, known) for source in sources) else None

    def lookup(self, text: str) -> list[Entry]:
        """The translations of a word or phrase: the glossary's, and then those that were learned."""
        terms = self.workspace.term_index(self.reverse).terms_for(text)
        targets = dict.fromkeys(term.target for term in terms)
        learned = {fold(entry.translation): entry for entry in self.lexicon.lookup(text)}
        shown = [learned.pop(fold(target), None) for target in targets]
        ruled = [
            Entry(t, 1.0, entry.pair_ids if entry else ()) for t, entry in zip(targets, shown, strict=True)
        ]
        return [*ruled, *learned.values()]

    def prepare_judge(self, recipe: Recipe) -> Callable[[Sequence[tuple[str, str]]], list[Verdict]]:
        """The recipe's judge, fitted. A recipe that calls no model is judged without the perplexity gate."""
        perplexities = self._perplexities if recipe.calls_model else unscored
        lessons, glossary = self._lessons, self.glossary_for(recipe)
        gates = lessons.gates if recipe.calls_model else lessons.length_gate
        may_copy = recipe.aid.shows_draft or not recipe.calls_model
        draft = partial(self.draft, glossary=glossary) if may_copy else None
        judge = (
            Judge(gates, lessons.calibration, lessons.lexicon, self.languages, glossary, draft)
            if recipe.evidence
            else gates
        )
        return lambda candidates: [
            with_rules(verdict, *candidate, glossary)
            for candidate, verdict in zip(candidates, judge.judge(candidates, perplexities), strict=True)
        ]

    def _perplexities(self, texts: Sequence[str]) -> list[float]:
        """An outage of the scorer opens its gate for a batch, rather than lose replies that are paid for."""
        try:
            return self.workspace.roles.perplexities(texts)
        except ModelUnavailableError:
            return unscored(texts)

    def judge(self, candidates: Sequence[tuple[str, str]], recipe: Recipe) -> list[Verdict]:
        return self.prepare_judge(recipe)(candidates) if candidates else []
