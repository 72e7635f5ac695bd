"""The features of a demonstration, and pairs ranked by them (Zhang et al. 2023, section 3)."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ..core.errors import InputError
from ..core.near_copies import is_near_copy, outline
from ..core.pairs import Pair
from ..core.progress import batches
from ..core.recipes import Recipe, Selection
from ..core.words import words
from ..models import comet
from .knowledge import Knowledge
from .workspace import Workspace

USUAL_WORDS = range(10, 101)
# Of a million pairs, the paper takes 11,000 by SemScore, drops the top 1,000, and keeps 1,000 by LMScore.
_SHORTLIST_FACTOR = 11
_MOST_KEPT = 1000
_KEPT_SHARE = 0.05


def has_usual_length(pair: Pair) -> bool:
    return all(len(words(text)) in USUAL_WORDS for text in (pair.source, pair.target))


def feature_values(knowledge: Knowledge, feature: Selection, pairs: Sequence[Pair]) -> list[float]:
    """For a feature that does not depend on the input. Higher is thought better."""
    workspace = knowledge.workspace
    match feature:
        case Selection.SOURCE_LENGTH:
            return [len(words(pair.source)) for pair in pairs]
        case Selection.TARGET_LENGTH:
            return [len(words(pair.target)) for pair in pairs]
        case Selection.LM_SCORE:
            source, target = knowledge.languages.source.name, knowledge.languages.target.name
            texts = [f"{source}: {pair.source} {target}: {pair.target}" for pair in pairs]
            return [-math.log(value) for value in _in_batches(feature, texts, workspace.roles.perplexities)]
    rows = [(pair.source, pair.target) for pair in pairs]
    match feature:
        case Selection.SEM_SCORE:
            return _in_batches(feature, rows, lambda part: _cosines(workspace, part))
        case Selection.MT_SCORE:
            return workspace.memo.each(comet.COMET_QE, rows, lambda new: comet.score(comet.COMET_QE, new))
        case Selection.JUDGE_SCORE:
            recipe = Recipe("", calls_model=False, evidence=True)
            return [
                each.score for each in _in_batches(feature, rows, lambda part: knowledge.judge(part, recipe))
            ]
    raise ValueError(f"{feature} is not a feature of a pair alone.")


def top_ranked(knowledge: Knowledge, selection: Selection, pairs: Sequence[Pair], count: int) -> list[Pair]:
    """The best first. Pairs outside 10 to 100 words come into it only if there are too few others."""
    usual = list(filter(has_usual_length, pairs))
    pairs = usual if len(usual) >= count else pairs
    if selection is Selection.COMBINED:
        pairs = _sifted(knowledge, pairs, max(count, min(round(_KEPT_SHARE * len(pairs)), _MOST_KEPT)))
        selection = Selection.TARGET_LENGTH
    return _ranked(knowledge, selection, pairs)[:count]


def best_share(workspace: Workspace, pairs: Sequence[Pair], share: float) -> list[Pair]:
    """The part of some mined pairs that the combined strategy keeps, in their order."""
    if not 0 < share <= 1:
        raise InputError(f"The share of pairs to keep must be above 0 and at most 1, not {share}.")
    distinct = list(dict.fromkeys(pairs))
    kept = set(_sifted(workspace.knowledge(False), distinct, math.ceil(share * len(distinct))))
    return [pair for pair in pairs if pair in kept]


def _sifted(knowledge: Knowledge, pairs: Sequence[Pair], count: int) -> list[Pair]:
    """SemScore takes out at least half of the surplus, and LMScore the rest."""
    if count >= len(pairs):
        return list(pairs)
    # The paper drops the very top since it holds untranslated copies. Any that are left would win on LMScore.
    translated = [pair for pair in pairs if not is_near_copy(outline(pair.source), [outline(pair.target)])]
    pairs = translated or pairs
    size = max(count, min(_SHORTLIST_FACTOR * count, (len(pairs) + count) // 2))
    shortlist = _ranked(knowledge, Selection.SEM_SCORE, pairs)[:size]
    very_top = min(size // _SHORTLIST_FACTOR, size - count)
    return _ranked(knowledge, Selection.LM_SCORE, shortlist[very_top:])[:count]


def _ranked(knowledge: Knowledge, feature: Selection, pairs: Sequence[Pair]) -> list[Pair]:
    values = feature_values(knowledge, feature, pairs)
    return [pairs[i] for i in sorted(range(len(pairs)), key=lambda i: -values[i])]


def _cosines(workspace: Workspace, rows: Sequence[tuple[str, str]]) -> list[float]:
    def compute(new: Sequence[tuple[str, str]]) -> list[float]:
        sources, targets = (workspace.embedder(side) for side in zip(*new, strict=True))
        return [float(cosine) for cosine in (sources * targets).sum(axis=1)]

    return workspace.memo.each(("sem-score", workspace.settings.embedder), rows, compute)


def _in_batches(feature: Selection, items: Sequence[Any], work: Callable[[Any], Sequence[Any]]) -> list[Any]:
    return [value for part in batches(f"Ranking by {feature}", len(items)) for value in work(items[part])]
