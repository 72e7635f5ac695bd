"""What a run of translation would take, worked out from its real prompts without calling a model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..agents.briefer import Briefer
from ..core.chat import Message, Reply, Request, Usage
from ..core.phrasing import counted
from ..core.progress import batches
from ..core.recipes import Method, Recipe
from ..core.segments import Segment
from ..models import LOCAL_PREFIX
from ..models.remote.catalogue import count_tokens, profile_of, prompt_tokens
from .knowledge import Knowledge
from .methods import recipe_for, starting_recipe
from .pipeline import Pipeline
from .workspace import Workspace

_SAMPLE = 300
_REASONING_FACTOR = 4


@dataclass(frozen=True, slots=True)
class Estimate:
    """Repairs, retries and a model's hidden thoughts come on top."""

    segments: int
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars; None if a model's price is not known."""
    prompt: tuple[Message, ...] = ()
    """The first that would be sent."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        summary = f"{counted(self.segments, 'segment')} would take {counted(self.calls, 'call')}"
        if not self.calls:
            return f"{summary}."
        if self.cost is None:
            cost = "The cost is not known; set the model's price in `[prices]`."
        else:
            cost = f"The cost would be about ${self.cost:,.{4 if 0 < self.cost < 1 else 2}f}."
        return (
            f"{summary}, with about {self.prompt_tokens:,} tokens read and {self.completion_tokens:,}"
            f" written, before any repairs. {cost}\n\nThe first prompt:"
            + "".join(f"\n\n[{message.role}]\n{message.content}" for message in self.prompt)
        )


def estimate(workspace: Workspace, segments: Sequence[Segment], method: Method, reverse: bool) -> Estimate:
    knowledge, settings = workspace.knowledge(reverse), workspace.settings
    recipe = recipe_for(knowledge, method, any(segment.draft for segment in segments), probes=False)
    without_model = Pipeline(knowledge, recipe).without_model
    asked = [
        segment
        for batch in batches("Estimating", len(segments))
        for segment in dict.fromkeys(segments[batch])
        if recipe.calls_model and not without_model(segment)
    ]
    if not asked:
        return Estimate(len(segments))
    usage, prompt = _rehearsed(knowledge, recipe, asked)
    spent = [(settings.model, usage)]
    undrafted = [segment for segment in asked if not segment.draft]
    if settings.draft_model and recipe.aid.shows_draft and undrafted:
        drafting = starting_recipe(knowledge, Method.ZERO_SHOT)
        spent.append((settings.draft_model, _rehearsed(knowledge, drafting, undrafted)[0]))
    prices = [
        0.0 if name.startswith(LOCAL_PREFIX) else profile_of(name, workspace.roles.options(name)).price(used)
        for name, used in spent
    ]
    total = sum((used for _, used in spent), Usage())
    cost = None if None in prices else sum(filter(None, prices), 0.0)
    return Estimate(len(segments), total.calls, total.prompt_tokens, total.completion_tokens, cost, prompt)


class _Listener:
    """Stands in for the model, and keeps what it is asked."""

    name = "estimate"

    def __init__(self) -> None:
        self.requests: list[Request] = []

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        self.requests += requests
        return [Reply("…")] * len(requests)


def _rehearsed(
    knowledge: Knowledge, recipe: Recipe, segments: Sequence[Segment]
) -> tuple[Usage, tuple[Message, ...]]:
    """The usage, scaled up from an even sample, and the first prompt."""
    sample = list(dict.fromkeys(segments[:: len(segments) // _SAMPLE + 1]))
    listener, settings = _Listener(), knowledge.workspace.settings
    pipeline = Pipeline(knowledge, replace(recipe, repair=False), judged=False, model=listener)
    if settings.draft_model:
        pipeline.briefer = Briefer(knowledge, recipe, settings.seed, list)  # Each text as its own draft.
    pipeline.run(sample)
    requests, scale = listener.requests, len(segments) / len(sample)
    growth = _growth(knowledge) * (_REASONING_FACTOR if recipe.reasoning else 1)
    written = growth * sum(count_tokens(segment.source) for segment in segments)
    usage = Usage(
        round(scale * len(requests)), round(scale * sum(map(prompt_tokens, requests))), round(written)
    )
    return usage, requests[0].messages


def _growth(knowledge: Knowledge) -> float:
    """A translation's tokens for each of its source's."""
    pairs = knowledge.pool.trusted.pairs[:_SAMPLE]
    read = sum(count_tokens(pair.source) for pair in pairs)
    return sum(count_tokens(pair.target) for pair in pairs) / read if read else 1.0
