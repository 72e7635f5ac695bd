"""The metrics that a result reports."""

from collections.abc import Sequence

from ..core.languages import Language
from ..core.metrics import Score, averaged, bleu, chrf
from ..models import comet
from ..sdk.workspace import Workspace


def scores(
    workspace: Workspace,
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[str],
    language: Language,
    with_comet: bool,
) -> dict[str, Score]:
    found = {"chrF++": chrf(outputs, references), "BLEU": bleu(outputs, references, language)}
    if with_comet:
        rows = list(zip(sources, outputs, references, strict=True))
        values = workspace.memo.each(comet.COMET, rows, lambda missing: comet.score(comet.COMET, missing))
        found["COMET"] = averaged([100 * value for value in values], f"{comet.COMET}|scale:100")
    return found
