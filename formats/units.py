"""Units: what every reader of translations gives, whatever the file's format."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..core.pairs import Origin


@dataclass(frozen=True, slots=True)
class Unit:
    """One entry of a file: the same text in several languages."""

    texts: Mapping[str, str]
    """By the file's label for each language, the original first; "source" and "target" if it names none."""
    context: str = ""
    reviewed: bool = True
    """False for an entry that is fuzzy, a draft, or otherwise marked as needing review."""
    skipped: str = ""
    """Why it is no usable pair, in words that follow a count: "obsolete"."""
    origin: Origin | None = None
    """Who translated it, if the file says."""
