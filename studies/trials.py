"""Trials: what one setting made of a test set, and the rows of a table that compare them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.metrics import Score
from ..core.pairs import Pair
from ..core.recipes import Recipe
from ..core.significance import estimate, gain
from .tables import Row


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    setting: Row
    sources: Sequence[str]
    references: Sequence[str]
    outputs: Sequence[str]
    scores: dict[str, Score]
    """chrF++, BLEU and, where it was asked for, COMET."""
    recipe: Recipe | None = None
    demonstrations: Sequence[Sequence[Pair]] | None = None
    tokens: int = 0
    unanswered: int = 0

    @property
    def chrf(self) -> Score:
        return self.scores["chrF++"]

    def to_json(self) -> dict[str, Any]:
        return {
            "setting": self.setting,
            "recipe": self.recipe and self.recipe.to_json(),
            "scores": {name: score.value for name, score in self.scores.items()},
            "tokens": self.tokens,
            "unanswered": self.unanswered,
        }

    def sentences(self) -> Iterator[dict[str, Any]]:
        shown = self.demonstrations or [()] * len(self.sources)
        columns = self.sources, self.references, self.outputs, self.chrf.by_sentence(), shown
        for source, reference, output, score, pairs in zip(*columns, strict=True):
            line = {"source": source, "reference": reference, "output": output, "chrf": float(score)}
            yield line | ({"demonstrations": [(pair.source, pair.target) for pair in pairs]} if pairs else {})


def measured(trials: Trial | Sequence[Trial], baseline: Trial | Sequence[Trial] = ()) -> Row:
    """The scores of a trial, or of several draws of one setting as one, with the gain over a baseline."""
    draws, others = ([each] if isinstance(each, Trial) else list(each) for each in (trials, baseline))

    def scores(group: Sequence[Trial], metric: str = "chrF++") -> list[Score]:
        return [trial.scores[metric] for trial in group]

    row: Row = {"chrF++": estimate(scores(draws))}
    if others:
        difference = None if draws == others else gain(scores(draws), scores(others))
        row |= {"Gain": difference, "p": difference and difference.p_value}
    row |= {metric: estimate(scores(draws, metric)) for metric in draws[0].scores if metric != "chrF++"}
    return row | {"Sentences": len(draws[0].sources)}
