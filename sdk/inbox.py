"""A run over a project's inbox: take in corrections, translate what is new, and improve when due."""

from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from ..core.budget import Budget
from ..core.chat import Message, Request
from ..core.errors import BudgetError, InputError, ModelUnavailableError
from ..core.phrasing import counted
from ..core.privacy import without_text
from ..core.progress import tell
from .files import FileSummary, open_file
from .inbox_arrivals import Arrival, arrivals, whole
from .inbox_ledger import Ledger, Outcome
from .inbox_outbox import deliver, digest_of, staged
from .inbox_summary import Handled, InboxSummary, one_line
from .project import Project

INBOX, OUTBOX, CORRECTIONS = "inbox", "outbox", "corrections"
_OUTPUTS_REMEMBERED = 20
_ARRIVING = "It is still being written."
_GREETING = Request((Message("user", "Say hello."),), max_characters=16)

Step = Callable[[str, Callable[[], None]], None]
"""Does a named piece of work. A flow makes a task of it."""


def refuse_lasting_faults(project: Project, method: str, reverse: bool, budget: Budget) -> None:
    """Raise now what would fail every run."""
    project.check(method, reverse=reverse)
    if budget.cost is not None and project.recipe(method, reverse=reverse).calls_model:
        # A missing price is found before the call is refused.
        with suppress(BudgetError), project.budget(calls=0, cost=budget.cost):
            _model_answers(project)


def make_folders(folder: Path) -> None:
    for name in (INBOX, OUTBOX):
        (folder / name).mkdir(exist_ok=True)


def run_inbox(
    project: Project,
    method: str = "best",
    reverse: bool = False,
    budget: Budget | None = None,
    step: Step = lambda _, work: work(),
) -> InboxSummary:
    """It does nothing while another run is at work. The system frees the lock of one that was killed."""
    try:
        lock = FileLock(project.folder / "inbox.lock", timeout=0).acquire()
    except Timeout:
        return InboxSummary(was_skipped=True)
    with lock, closing(Ledger(project.folder)) as ledger:
        make_folders(project.folder)
        with project.workspace.spending.within(budget or Budget()) as allowance:
            summary = _Run(project, method, reverse, ledger).summary_after(step)
        summary.usage = allowance.spent
        return summary


class _RefusedError(Exception):
    """The file itself is at fault, as its cause says."""


class _Run:
    def __init__(self, project: Project, method: str, reverse: bool, ledger: Ledger) -> None:
        self._project, self._method, self._reverse, self._ledger = project, method, reverse, ledger
        self._summary = InboxSummary()

    def summary_after(self, step: Step) -> InboxSummary:
        summary, ready = self._summary, self._ready()
        corrections = {file for file in ready if self._is_correction(file)}
        # Oldest first, so that the newest version of a segment wins.
        for file in sorted(corrections, key=lambda file: (file.saved, file.name)):
            step("take in corrections", partial(self._try, self._take_in, file))
        for file in (file for file in ready if file not in corrections):
            if summary.stopped_by:
                self._report(file, Outcome.WAITING, "Its turn has not come.")
            else:
                step("translate a file", partial(self._try, self._translate, file))
        if not summary.stopped_by and self._project.is_due(method=self._method, reverse=self._reverse):
            step("improve", self._improve)
        return summary

    def _ready(self) -> list[Arrival]:
        """The files to work on, longest waiting first: so neither a large file nor a small one starves."""
        due = []
        for file in arrivals(self._project.folder / INBOX):
            entry = self._ledger[file.name]
            if entry.outcome == Outcome.WAITING or entry.stamp != file.stamp:
                due.append(file)
                if entry.outcome != Outcome.WAITING or not entry.turn:
                    self._ledger.queue(file.name)
            elif entry.outcome == Outcome.REFUSED:
                self._summary.still_refused.append(Handled(file.name, Outcome.REFUSED, entry.note))
        arrived = whole(due)
        for file in (file for file in due if file not in arrived):
            self._report(file, Outcome.WAITING, _ARRIVING)
        return sorted(arrived, key=lambda file: self._ledger[file.name].turn)

    def _is_correction(self, file: Arrival) -> bool:
        with suppress(Exception):  # What is wrong with the file is reported when it is read in full.
            return _is_plain(file) and (
                file.name.lower().startswith(f"{CORRECTIONS}/") or self._project.review.is_sheet(file.path)
            )
        return False

    def _try(self, work: Callable[[Arrival], Handled], file: Arrival) -> None:
        """Whatever goes wrong with one file, the others get their turn, even if it kills the process."""
        self._ledger.queue(file.name)
        try:
            if not _is_plain(file):
                raise _RefusedError from InputError("It is a link or a device, not a file.")
            digest = digest_of(file.path)
            if digest == self._ledger[file.name].digest:
                self._ledger.update(file.name, outcome=Outcome.TRANSLATED, stamp=file.stamp)
                return
            handled = work(file) if file.is_unchanged() else Handled(file.name, Outcome.WAITING, _ARRIVING)
        except Exception as error:
            handled = self._failed(file, error)
        if handled.outcome in (Outcome.TRANSLATED, Outcome.TAKEN_IN):
            self._ledger.update(file.name, digest=digest, unanswered=0)
        self._ledger.update(file.name, outcome=handled.outcome, note=handled.note, stamp=file.stamp)
        self._summary.files.append(handled)

    def _failed(self, file: Arrival, error: Exception) -> Handled:
        is_refused = isinstance(error, _RefusedError)
        cause = error.__cause__ if is_refused and error.__cause__ else error
        tell(one_line(f"{file.name}: {cause}"))
        if not is_refused:
            self._summary.note(error)
        if isinstance(cause, InputError):
            cause = InputError(str(cause).replace(str(file.path), "the file"))
        note = without_text(cause)
        return Handled(
            file.name, Outcome.REFUSED if is_refused else Outcome.WAITING, note[0].upper() + note[1:], True
        )

    def _take_in(self, file: Arrival) -> Handled:
        review = self._project.review
        try:
            is_sheet = review.is_sheet(file.path)
            taken = (
                review.take(file.path) if is_sheet else self._project.add(file.path, reverse=self._reverse)
            )
        except InputError as error:
            raise _RefusedError from error
        return Handled(file.name, Outcome.TAKEN_IN, str(taken))

    def _translate(self, file: Arrival) -> Handled:
        # First, since opening the file needs it too, and a fault of the project's is not the file's.
        self._project.recipe(self._method, reverse=self._reverse)
        try:
            open_file(self._project.workspace, file.path, method=self._method, reverse=self._reverse)
        except InputError as error:
            raise _RefusedError from error
        wanted = self._project.folder / OUTBOX / file.name.removesuffix(".gz")
        with staged(wanted) as output:
            result = self._project.translate_file(
                file.path, output, method=self._method, reverse=self._reverse, learn=True
            )
            if not file.is_unchanged():
                return Handled(file.name, Outcome.WAITING, _ARRIVING)
            if self._is_worth_another_try(file, result):
                note = f"{counted(result.unanswered, 'segment')} got no reply."
                return Handled(file.name, Outcome.WAITING, note, True)
            # Noted first, or after a kill it would pass for a person's work.
            outputs = (*self._ledger[file.name].outputs[-_OUTPUTS_REMEMBERED:], digest_of(output))
            self._ledger.update(file.name, outputs=outputs)
            path = deliver(output, wanted, outputs)
        note = (
            f"{counted(result.segments, 'segment')}, {result.doubtful:,} doubtful, {result.failed:,} failed;"
            f" see {path.relative_to(self._project.folder).as_posix()}."
        )
        return Handled(file.name, Outcome.TRANSLATED, note, bool(result.failed))

    def _is_worth_another_try(self, file: Arrival, result: FileSummary) -> bool:
        """An outage passes. What a working model leaves unanswered twice must not hold up its file."""
        if not result.unanswered:
            return False
        if not _model_answers(self._project):
            raise ModelUnavailableError("The model did not answer.")
        before = self._ledger[file.name].unanswered
        self._ledger.update(file.name, unanswered=result.unanswered)
        return result.unanswered != before

    def _improve(self) -> None:
        try:
            improvement = self._project.improve_if_due(method=self._method, reverse=self._reverse)
            self._summary.improvement = improvement.summary if improvement else None
        except Exception as error:
            self._summary.note(error)
            self._summary.improvement = f"Not improved. {without_text(error)}"

    def _report(self, file: Arrival, outcome: Outcome, note: str) -> None:
        self._summary.files.append(Handled(file.name, outcome, note))


def _is_plain(file: Arrival) -> bool:
    """Through a link, whoever may write to the inbox could have any file of this user's sent to a model."""
    return file.path.is_file() and not file.path.is_symlink()


def _model_answers(project: Project) -> bool:
    return not project.workspace.roles.translator.complete([_GREETING])[0].error
