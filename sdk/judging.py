"""Verdicts on translations that were made elsewhere."""

from collections.abc import Sequence

from ..core.errors import InputError
from ..core.progress import batches
from ..core.recipes import Aid, Method, Recipe
from ..core.segments import checked_segments
from ..core.translations import Translation, Via
from ..core.verdicts import Verdict
from .knowledge import Knowledge


def judge(
    knowledge: Knowledge, sources: Sequence[str], translations: Sequence[str], method: Method
) -> list[Translation]:
    if len(sources) != len(translations):
        raise InputError(f"There are {len(sources):,} sources but {len(translations):,} translations.")
    rows = list(zip(checked_segments(sources), checked_segments(translations, "Translation"), strict=True))
    # Only the parts of the method's recipe that choose its judge, so that no translator is needed.
    is_ours = method in (Method.DRAFT, Method.BEST)
    recipe = Recipe(
        "", aid=Aid.DRAFT, calls_model=method is not Method.DRAFT, evidence=is_ours, uses_glossary=is_ours
    )
    candidates = [row for row in dict.fromkeys(rows) if any(row)]
    verdicts = {("", ""): Verdict(1.0)}
    for batch in batches("Judging", len(candidates)):
        verdicts.update(zip(candidates[batch], knowledge.judge(candidates[batch], recipe), strict=True))
    return [Translation(*row, verdicts[row], Via.GIVEN, reverse=knowledge.reverse) for row in rows]
