"""Where trusted pairs and recent translations fall at the judge's gates."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...agents.judge import Candidate, Gates
from ...agents.judge.gates import log_ratios, sample_pairs
from ...core.length_ratio import OUTLIER_SIGMAS, length_ratio
from ...sdk.workspace import Workspace
from ...stores.reviews import Reviews

_MOST_SHOWN = 5000


@dataclass(frozen=True)
class Distribution:
    title: str
    trusted: Sequence[float]
    translations: Sequence[float]
    bounds: Sequence[float] = ()


def distributions(workspace: Workspace, reverse: bool) -> list[Distribution]:
    pairs = workspace.knowledge(reverse).pool.trusted.pairs
    recent = Reviews(workspace.record.database).latest(reverse, _MOST_SHOWN)
    groups = [
        [(each.source, each.target) for each in group] for group in (sample_pairs(pairs, _MOST_SHOWN), recent)
    ]
    perplexities = workspace.roles.known_perplexities
    gates = Gates.fit(pairs, perplexities)
    length, perplexity = gates.length, gates.perplexity

    def lengths(group: Sequence[Candidate]) -> list[float]:
        return [length_ratio(*each) for each in group]

    def surprises(group: Sequence[Candidate]) -> list[float]:
        return [ratio for ratio in log_ratios(group, perplexities) if ratio is not None]

    def bounds(centre: float, below: float, above: float) -> tuple[float, float]:
        return centre - OUTLIER_SIGMAS * below, centre + OUTLIER_SIGMAS * above

    found = [
        Distribution(
            "Length ratio",
            lengths(groups[0]),
            lengths(groups[1]),
            bounds(length.mean, length.deviation, length.deviation) if length else (),
        ),
        Distribution(
            "Log perplexity ratio",
            surprises(groups[0]),
            surprises(groups[1]),
            bounds(perplexity.median, perplexity.spread_below, perplexity.spread_above) if perplexity else (),
        ),
        Distribution("The judge's score", [], [each.score for each in recent if each.score is not None]),
    ]
    return [each for each in found if each.trusted or each.translations]
