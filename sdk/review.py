"""People in the loop: what to correct next, and taking the corrections in."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..agents.review_order import most_instructive
from ..core.display import Rows
from ..core.errors import InputError
from ..core.pairs import Origin, Pair, Side
from ..core.placeholders import are_intact
from ..core.segments import checked_segment, segment_key
from ..formats.review_sheet import SheetRow, is_sheet, read_sheet, write_sheet
from ..formats.text import FilePath
from ..stores.reviews import ForReview, Reviews
from .workspace import Workspace

DEFAULT_COUNT = 50
_MOST_CANDIDATES = 20_000


@dataclass(frozen=True, slots=True)
class Reviewed:
    corrected: int = 0
    approved: int = 0
    untouched: int = 0
    """Neither edited nor approved, and so still machine output."""
    known: int = 0
    """Taken in before."""

    def __str__(self) -> str:
        known = f", {self.known:,} already taken in" * bool(self.known)
        return (
            f"{self.corrected:,} corrected, {self.approved:,} approved, {self.untouched:,} left alone{known}."
        )


def correct(workspace: Workspace, source: str, target: str, reverse: bool, context: str = "") -> None:
    texts = checked_segment(source, "The source"), checked_segment(target, "The target")
    if not all(texts):
        raise InputError("A correction needs both a source and a target.")
    pair = Pair(*texts, original=Side.SOURCE, context=checked_segment(context, "The context"))
    workspace.record.pairs.correct(
        pair.reversed() if reverse else pair, Side.TARGET if reverse else Side.SOURCE
    )


class Review:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._reviews = Reviews(workspace.record.database)

    def pick(self, count: int = DEFAULT_COUNT, *, reverse: bool = False) -> Rows[ForReview]:
        """The project's machine translations whose correction would teach most, best first."""
        if count < 1:
            raise InputError(f"Ask for at least 1 translation to review, not {count}.")
        pairs = self._workspace.record.pairs.live()
        known = [pair.target if reverse else pair.source for pair in pairs if pair.origin is Origin.HUMAN]
        done = set(map(segment_key, known))
        latest = self._reviews.latest(reverse, _MOST_CANDIDATES)
        waiting = [each for each in latest if segment_key(each.source) not in done]
        doubted = [bool(each.reasons) for each in waiting]
        order = most_instructive([each.source for each in waiting], known, doubted)
        return Rows(waiting[position] for position in islice(order, count))

    def write(self, file: FilePath, count: int = DEFAULT_COUNT, *, reverse: bool = False) -> int:
        """Save the picks as a sheet (XLSX, CSV or TSV) for a speaker, and say how many there are."""
        if Path(file).exists():
            raise InputError(f"{file} exists and may hold someone's corrections; choose another name.")
        picks = self.pick(count, reverse=reverse)
        if not picks:
            raise InputError("There is nothing to review; translate something first.")
        doubts = [" ".join(reason.description for reason in each.reasons) for each in picks]
        write_sheet(file, [(p.id, p.source, p.target, doubt) for p, doubt in zip(picks, doubts, strict=True)])
        return len(picks)

    def is_sheet(self, file: FilePath) -> bool:
        return is_sheet(file)

    def take(self, file: FilePath) -> Reviewed:
        """Take in a sheet that a speaker handed back: all of it or, if a row is unclear, none."""
        with self._workspace.record.database.transaction():
            return Reviewed(**Counter(map(self._take_row, read_sheet(file))))

    def settle(self, item: ForReview, target: str) -> None:
        """Make `target` the human translation: a correction, or the item's own text to approve it."""
        if not are_intact(item.source, target):
            raise InputError("The translation must keep the placeholders and tags of its source.")
        correct(self._workspace, item.source, target, item.reverse)

    def _take_row(self, row: SheetRow) -> str:
        item = self._reviews.find(row.id)
        if item is None:
            raise InputError(f"{row.place} has the id {row.id!r}, which this project did not give out.")
        if segment_key(row.source) != segment_key(item.source):
            raise InputError(f"{row.place} no longer has the source of {item.id}; put it back as it was.")
        is_edited = segment_key(row.target) != segment_key(item.target)
        if not row.target or row.approved is False or not (is_edited or row.approved):
            return "untouched"
        if not self._reviews.hand_back(item, row.target):
            return "known"
        try:
            self.settle(item, row.target)
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
        return "corrected" if is_edited else "approved"
