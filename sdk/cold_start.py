"""The cold start: a first pool from a teacher model and monolingual text (DAIL, section 3.2)."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.chat import Usage
from ..core.errors import InputError
from ..core.length_ratio import OUTLIER_SIGMAS, LengthRatio
from ..core.pairs import Origin, Pair, Side
from ..core.phrasing import counted
from ..core.progress import batches
from ..core.recipes import Method
from ..core.segments import fingerprint
from ..core.translations import BadCase
from ..core.verdicts import Reason
from ..stores.history import Track
from .methods import starting_recipe
from .pipeline import Pipeline
from .spending import Account
from .workspace import Workspace

_KIND = "bootstrap"


@dataclass(frozen=True, slots=True)
class Bootstrapped:
    pairs: int
    bad_cases: int
    failed: int
    """Sentences that the teacher did not answer. The next run tries them again."""
    length_ratio: LengthRatio | None
    """None when there were too few translations to fit; then none is an outlier."""
    usage: Usage

    def __str__(self) -> str:
        fit = self.length_ratio
        return (
            f"Filed {counted(self.pairs, 'teacher pair')} and {counted(self.bad_cases, 'bad case')}"
            + (f"; length ratio {fit.mean:.2f} ± {fit.deviation:.2f}" if fit else "")
            + (f"; {self.failed:,} failed, so run it again." if self.failed else ".")
        )


def bootstrap(
    workspace: Workspace, texts: Sequence[str], side: Side, teacher: str | None, limit: int
) -> Bootstrapped:
    if limit < 1 or not any(texts):
        raise InputError("Nothing to bootstrap from: give some text, and a limit of at least 1.")
    settings, record = workspace.settings, workspace.record
    track = Track(Method.ZERO_SHOT, side is Side.TARGET, teacher or settings.teacher or settings.model)
    sample = heapq.nsmallest(
        limit, {text for text in texts if text}, key=lambda text: fingerprint(settings.seed, text)
    )
    sample = [
        text
        for text in sample
        if not any(p.origin is Origin.HUMAN for p in record.pairs.with_text(text, side))
    ]
    account = Account(record, _KIND, track)
    # Unusable replies are in no run's translations, so all replies are kept until they are filed.
    with workspace.spending.batch(account):
        return _filed(workspace, track, len(sample), *_teach(workspace, account, track, sample))


def _filed(
    workspace: Workspace,
    track: Track,
    asked: int,
    outputs: dict[str, str],
    bad_cases: list[BadCase],
    usage: Usage,
) -> Bootstrapped:
    record, failed = workspace.record, asked - len(outputs) - len(bad_cases)
    pairs = [Pair(text, output, Origin.TEACHER, Side.SOURCE, track.model) for text, output in outputs.items()]
    fit = LengthRatio.fit(pairs) or workspace.knowledge(track.reverse).pool.trusted.length_ratio
    good = []
    for pair in pairs:
        sigmas = fit.sigmas(pair.source, pair.target) if fit else 0
        if abs(sigmas) > OUTLIER_SIGMAS:
            bad_cases.append(
                BadCase(pair.source, pair.target, (Reason.TOO_LONG if sigmas > 0 else Reason.TOO_SHORT,))
            )
        else:
            good.append(pair.reversed() if track.reverse else pair)
    with record.database.transaction():
        filed = record.pairs.add(good), record.history.file_bad_cases(bad_cases, track.reverse, track.model)
    return Bootstrapped(*filed, failed, fit, usage)


def _teach(
    workspace: Workspace, account: Account, track: Track, texts: Sequence[str]
) -> tuple[dict[str, str], list[BadCase], Usage]:
    """The teacher's translations and unusable replies. What an earlier run finished is not paid for again."""
    knowledge, runs = workspace.knowledge(track.reverse), workspace.record.runs
    model = workspace.roles.named(track.model)
    pipeline = Pipeline(knowledge, starting_recipe(knowledge, track.method), judged=False, model=model)
    finished = runs.finished(_KIND, track)
    todo = [text for text in texts if text not in finished]
    bad_cases: list[BadCase] = []
    usage = Usage()
    for batch in batches("Bootstrapping", len(todo)):
        translations = pipeline.run(todo[batch])
        runs.note(account.run, translations)
        finished |= {each.source: each.target for each in translations if each.target}
        bad_cases += [each.bad_case for each in translations if each.bad_case]
        usage = sum((each.usage for each in translations), usage)
    return {text: finished[text] for text in texts if text in finished}, bad_cases, usage
