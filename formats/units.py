"""Units: what every reader of translations gives, whatever the file's format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from ..core.languages import LanguagePair
from ..core.pairs import Origin

SOURCE, TARGET = "source", "target"
_MOST_VARIANTS = 50
_LABELS_SHOWN = 8
_ORIGINS = {origin.value: origin for origin in Origin}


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
    line: int = 0
    """Its place in a file whose sides are held together by their position alone, and so may slip."""


def stated_origin(word: str) -> Origin | None:
    """The origin that an export wrote. Other tools put other things in such a field."""
    return _ORIGINS.get(word.lower())


def sides_of(labels: Sequence[str], languages: LanguagePair) -> tuple[str, str] | None:
    """The labels of the source and the target language, if both are there. Bare roles keep their order."""
    source, target = (
        {label: each.closeness(label) for label in labels if label not in (SOURCE, TARGET)}
        for each in (languages.source, languages.target)
    )
    if not source:
        return (SOURCE, TARGET) if len(labels) == 2 else None
    for role in {SOURCE, TARGET}.intersection(labels):
        source[role] = target[role] = 1
    candidates = [sorted(filter(fit.get, labels), key=len)[:_MOST_VARIANTS] for fit in (source, target)]
    # Of equals, fr is taken before fr-CA.
    matches = [
        (source[first] + target[second], -len(first + second), -position, first, second)
        for position, (first, second) in enumerate(product(*candidates))
        if first != second
    ]
    return max(matches)[3:] if matches else None


def in_other_languages(labels: Iterable[str], name: object, languages: LanguagePair) -> str:
    found = ", ".join(sorted(set(labels) - {SOURCE, TARGET})[:_LABELS_SHOWN]) or "no named language"
    return f"{name} is in {found}, with nothing in both {languages.source.code} and {languages.target.code}."
