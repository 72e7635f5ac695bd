"""Translation pairs, and where they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from .segments import segment_key


class Origin(StrEnum):
    """Who wrote a pair's translated side."""

    HUMAN = "human"
    TEACHER = "teacher"
    SELF = "self"

    @property
    def rank(self) -> int:
        """A pair supersedes those of lower rank."""
        return (Origin.SELF, Origin.TEACHER, Origin.HUMAN).index(self)

    @property
    def trusted(self) -> bool:
        """Only trusted pairs are references or teach, so the system cannot learn its own mistakes."""
        return self is not Origin.SELF


class Side(StrEnum):
    SOURCE = "source"
    TARGET = "target"

    @property
    def other(self) -> "Side":
        return Side.TARGET if self is Side.SOURCE else Side.SOURCE


@dataclass(frozen=True, slots=True)
class Pair:
    """A segment and its translation. Of two stored pairs, the one with the higher `id` is newer."""

    source: str
    target: str
    origin: Origin = Origin.HUMAN
    original: Side | None = None
    """The side that was written first, where that is known."""
    model: str | None = None
    """The model that wrote the other side."""
    id: int = 0
    context: str = ""
    """What tells it from other uses of the same text, such as a catalogue's msgctxt."""

    def reversed(self) -> "Pair":
        original = self.original.other if self.original else None
        return replace(self, source=self.target, target=self.source, original=original)


def serving(pairs: Sequence[Pair], context: str) -> list[Pair]:
    """Of one source's pairs, newest first, those that hold in a context: its own, or all if they agree."""
    if own := [pair for pair in pairs if pair.context == context]:
        return own
    newest = {pair.context: segment_key(pair.target) for pair in reversed(pairs)}
    return list(pairs) if len(set(newest.values())) == 1 else []
