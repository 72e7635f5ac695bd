"""What a run over the inbox reports. It names files, and never quotes them."""

from collections import Counter
from dataclasses import dataclass, field

import regex

from ..core.chat import Usage
from ..core.errors import BudgetError, EverglotError, ModelError, ModelUnavailableError
from ..core.phrasing import counted, spending
from ..core.privacy import without_text
from .inbox_ledger import Outcome

_FILES_LISTED = 100
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]")


@dataclass(frozen=True, slots=True)
class Handled:
    name: str
    outcome: Outcome
    note: str
    is_faulty: bool = False


@dataclass
class InboxSummary:
    files: list[Handled] = field(default_factory=list)
    still_refused: list[Handled] = field(default_factory=list)
    improvement: str | None = None
    usage: Usage = field(default_factory=Usage)
    stopped_by: EverglotError | None = None
    """The budget, an outage or a model that cannot be used."""
    fault: Exception | None = None
    """Something that needs a person, and is no file's fault: a wrong key, a setting, a full disk."""
    was_skipped: bool = False

    def note(self, error: Exception) -> None:
        if isinstance(error, BudgetError | ModelError):
            self.stopped_by = error
        if not isinstance(error, BudgetError | ModelUnavailableError):
            self.fault = error

    @property
    def is_clean(self) -> bool:
        return not (self.stopped_by or self.fault or any(each.is_faulty for each in self.files))

    @property
    def headline(self) -> str:
        if self.was_skipped:
            return "Another run is at work; this one did nothing."
        counts = Counter(each.outcome for each in self.files)
        parts = [f"{counted(counts[each], 'file')} {each.lower()}" for each in Outcome if counts[each]]
        return f"{', '.join(parts) or 'Nothing new'}."

    def __str__(self) -> str:
        rows = [one_line(f"{each.outcome}: {each.name}. {each.note}") for each in self.files]
        return "\n".join([self.headline, *rows, *self._remarks()])

    def markdown(self) -> str:
        sections = {str(kind): [each for each in self.files if each.outcome is kind] for kind in Outcome} | {
            "Refused earlier, and unchanged": self.still_refused
        }
        blocks = [f"**{self.headline}**", *(_literal(remark) for remark in self._remarks())]
        for title, files in sections.items():
            rows = [f"- {_literal(each.name)}: {_literal(each.note)}" for each in files[:_FILES_LISTED]]
            if len(files) > _FILES_LISTED:
                rows.append(f"- and {len(files) - _FILES_LISTED:,} more")
            if rows:
                blocks += [f"## {title}", "\n".join(rows)]
        return "\n\n".join(blocks)

    def _remarks(self) -> list[str]:
        remarks = [
            self.stopped_by and f"Stopped early. {without_text(self.stopped_by)}",
            self.improvement,
            f"Spent {spending(self.usage)}.",
        ]
        return [remark for remark in remarks if remark]


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub("�", text)


def _literal(text: str) -> str:
    """A code span: the only Markdown in which even a web address stays text."""
    fence = "`" * (1 + max(map(len, regex.findall("`+", text)), default=0))
    return f"{fence} {one_line(text)} {fence}"
