"""A file to translate, in any format: the passages that it lacks, and how to write it with them filled."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from ..core.errors import InputError
from ..core.languages import LanguagePair, is_language
from .text import FilePath


class Layout(Enum):
    LINES = auto()
    """Unrelated lines."""
    MESSAGES = auto()
    """Unrelated strings, as a program shows them."""
    PROSE = auto()
    """Paragraphs that follow one another, and whose line breaks only wrap them."""


@dataclass(frozen=True, slots=True)
class Passage:
    place: str
    """Where it stands, such as "Line 12". It holds none of the file's text."""
    text: str
    context: str = ""
    notes: tuple[str, ...] = ()
    draft: str = ""


class UnfitError(Exception):
    """A translation that would break its file, or the program that reads it."""


class Document(ABC):
    layout = Layout.MESSAGES
    accelerator_marks = ""
    """The signs that may stand before a label's access key."""
    passages: Sequence[Passage]

    def allows(self, position: int, translation: str) -> bool:
        """Whether the format's own rules let a person's translation differ in its placeholders as it does."""
        return False

    def fitted(self, position: int, target: str) -> str:
        """A passage's translation as it can be written. Raises UnfitError if it cannot."""
        return target

    @abstractmethod
    def written(self, targets: Iterable[str]) -> Iterator[bytes]:
        """The file, given a fitted translation for each passage: an empty one where that failed."""


def check_direction(path: FilePath, source: str, target: str, languages: LanguagePair) -> None:
    """Refuse a file whose own labels name other languages. A label that names none says nothing."""

    def fits(pair: LanguagePair) -> bool:
        sides = (source, pair.source), (target, pair.target)
        return all(language.matches(label) or not is_language(label) for label, language in sides)

    if fits(languages):
        return
    declared = " ".join(f"{word} {label!r}" for word, label in (("from", source), ("into", target)) if label)
    advice = "add or drop --reverse" if fits(languages.turned(True)) else "use a project for those languages"
    raise InputError(
        f"{path} is to be translated {declared}, not from {languages.source.name}"
        f" into {languages.target.name}; {advice}."
    )
