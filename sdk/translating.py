"""A run of translation: batches through the pipeline, recorded as they finish, and learned from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..core.chat import Usage
from ..core.errors import InputError
from ..core.pairs import Origin, Pair, Side
from ..core.progress import BATCH, batches
from ..core.recipes import Method
from ..core.translations import Translation, Via
from .methods import recipe_for
from .pipeline import Pipeline
from .workspace import Workspace

# The paper learns after every sentence. Small batches come close, and still fill a model's batch.
_PAPER_BATCH = 25


@dataclass(frozen=True, slots=True)
class Filed:
    """How many new pairs and bad cases were stored."""

    pairs: int = 0
    bad_cases: int = 0


class TranslationRun:
    def __init__(self, workspace: Workspace, method: Method, reverse: bool) -> None:
        self._workspace = workspace
        self._track = workspace.track(method, reverse)
        self._id: int | None = None

    def batches(self, count: int, learning: bool) -> Iterator[slice]:
        is_paper = learning and self._track.method is Method.DAIL
        return batches("Translating", count, _PAPER_BATCH if is_paper else BATCH)

    def translate(self, sources: Sequence[str], drafts: Sequence[str] | None = None) -> list[Translation]:
        """One batch, with the pool and the recipe as they stand now."""
        knowledge = self._workspace.knowledge(self._track.reverse)
        recipe = recipe_for(knowledge, self._track.method, has_drafts=drafts is not None)
        translations = Pipeline(knowledge, recipe).run(sources, drafts)
        runs = self._workspace.record.runs
        self._id = self._id or runs.start("translate", self._track)
        runs.note(self._id, sum((each.usage for each in translations), Usage()), translations)
        return translations


def check_drafts(sources: Sequence[str], drafts: Sequence[str], method: Method) -> None:
    if method is not Method.BEST:
        raise InputError(f"The method {method} takes no drafts; only best does.")
    if len(drafts) != len(sources):
        raise InputError(
            f"There are {len(sources):,} segments but {len(drafts):,} drafts; they must be aligned."
        )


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
