"""Glossary terms."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Term:
    """A word or phrase, and how it must be translated. Terms with one source are allowed synonyms."""

    source: str
    target: str
    """The same as `source` for a term that must not be translated."""
    note: str = ""

    @property
    def is_kept(self) -> bool:
        return self.source == self.target

    def reversed(self) -> "Term":
        return Term(self.target, self.source, self.note)

    def __str__(self) -> str:
        rule = f"{self.source}: do not translate" if self.is_kept else f"{self.source} = {self.target}"
        return f"{rule}  ({self.note})" if self.note else rule
