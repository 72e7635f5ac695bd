"""Languages, by FLORES code, BCP 47 tag or English name."""

import re
from dataclasses import dataclass
from functools import lru_cache

import langcodes

from .errors import InputError

_LONGEST_LABEL = 40


@dataclass(frozen=True, slots=True)
class Language:
    code: str
    """The FLORES form, such as fur_Latn."""
    name: str
    script: str

    @classmethod
    def named(cls, label: str) -> "Language":
        tag = _tag(label)
        if tag is None:
            raise InputError(
                f"Unknown language {label!r}; use a code such as fur_Latn or fur, or an English name."
            )
        script = langcodes.Language.make(script=tag.maximize().script)
        name = langcodes.Language.make(language=tag.language).language_name()
        # langcodes respells a few FLORES codes (tgl as fil), and an MT model would not know them then.
        code = (
            label if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", label) else f"{tag.to_alpha3()}_{script.script}"
        )
        return cls(code, name, script.script_name())

    def matches(self, label: str) -> bool:
        """Whether a column heading or a file's suffix, such as EN-GB or English, means this language."""
        bracketed = re.fullmatch(r"(.+)\((.+)\)\s*", label)
        tag = _tag(label) or (_tag(bracketed[1]) or _tag(bracketed[2]) if bracketed else None)
        own = langcodes.Language.get(self.code)
        return tag is not None and tag.language == own.language and tag.script in (None, own.script)


@dataclass(frozen=True, slots=True)
class LanguagePair:
    source: Language
    target: Language

    def turned(self, reverse: bool) -> "LanguagePair":
        return LanguagePair(self.target, self.source) if reverse else self


def is_language(label: str) -> bool:
    return _tag(label) is not None


@lru_cache(maxsize=1024)
def _tag(label: str) -> langcodes.Language | None:
    label = label.strip()
    if not 2 <= len(label) <= _LONGEST_LABEL:
        return None
    try:
        tag = langcodes.Language.get(label.replace(" ", "_"))
        if tag.language and langcodes.Language.make(language=tag.language, script=tag.script).is_valid():
            tag.to_alpha3()
            return tag
    except (ValueError, LookupError):
        pass
    try:
        tag = langcodes.find(label, language="en")
    except LookupError:
        return None
    # `find` also takes any phrase that merely starts with a name.
    return tag if tag != _found(label.rpartition(" ")[0]) else None


def _found(name: str) -> langcodes.Language | None:
    try:
        return langcodes.find(name, language="en")
    except LookupError:
        return None
