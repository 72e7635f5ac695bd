"""Filing translations as good or bad."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..core.pairs import Origin, Pair, Side
from ..core.translations import Translation, Via
from .workspace import Workspace


@dataclass(frozen=True, slots=True)
class Filed:
    """How many new pairs and bad cases were stored."""

    pairs: int = 0
    bad_cases: int = 0

    def __add__(self, other: "Filed") -> "Filed":
        return Filed(self.pairs + other.pairs, self.bad_cases + other.bad_cases)


def learn(workspace: Workspace, translations: Iterable[Translation]) -> Filed:
    """File what a fitted judge accepted as `self` pairs, and what it rejected as bad cases."""
    record = workspace.record
    pairs = bad_cases = 0
    with record.database.transaction():
        for each in translations:
            if each.bad_case:
                bad_cases += record.history.file_bad_cases([each.bad_case], each.reverse, each.model)
            if each.via in (Via.MODEL, Via.REPAIR) and each.accepted and each.verdict and each.verdict.fitted:
                pair = Pair(each.source, each.target, Origin.SELF, Side.SOURCE, each.model)
                pairs += record.pairs.add([pair.reversed() if each.reverse else pair])
    return Filed(pairs, bad_cases)
