"""Languages, by FLORES code, BCP 47 tag or English name; one that has no code, by any name."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import langcodes
from language_data.names import load_trie, normalize_name
from language_data.util import data_filename

from .errors import InputError

_LONGEST_LABEL = 60
_OWN_NAME = "x-"
"""Before a name, as in BCP 47's private tags, it says that the language has no code."""
_FLORES_CODE = re.compile("[a-z]{3}_[A-Z][a-z]{3}")
_LIKE_A_CODE = re.compile(r"([a-z]{2,3}|[A-Z]{2,3})(-.*)?|.*_.*")
_UNCODED = re.compile(r"(q[a-t][a-z]|mis|und|art)([-_].*)?", re.IGNORECASE)
# Files label these with a code that langcodes does not take for the same language.
_USUAL_CODES = {"no": "nb", "pbt": "ps", "quy": "qu"}
_LETTERS_PER_TYPO = 5


@dataclass(frozen=True, slots=True)
class Language:
    code: str
    """The FLORES form, such as fur_Latn; for a language that has none, x- and its name."""
    name: str
    script: str
    """Empty if it is not known."""

    @classmethod
    def named(cls, label: str) -> "Language":
        label = " ".join(label.split())
        by_code, by_name = _coded(label), _named(label.removesuffix(" language"))
        if label.istitle() and by_code and by_name and _base(by_code) != _base(by_name):
            raise InputError(
                f"{label!r} may be the code of {by_code.language_name()} or the name of another language;"
                f" write {by_code.to_alpha3()} or {by_name.to_alpha3()}."
            )
        tag = by_code or by_name
        if tag is None:
            name = _own_name(label)
            return cls(_OWN_NAME + name, name, "")
        script = langcodes.Language.make(script=tag.maximize().script)
        name = langcodes.Language.make(language=tag.language).language_name()
        # langcodes respells a few FLORES codes (tgl as fil), and an MT model would not know them then.
        code = label if _FLORES_CODE.fullmatch(label) else f"{tag.to_alpha3()}_{script.script}"
        return cls(code, name.removesuffix(" (individual language)"), script.script_name())

    @property
    def tag(self) -> str:
        """The BCP 47 form, for files that other tools read: en, fur, zh-Hant."""
        if self.code.startswith(_OWN_NAME):
            from anyascii import anyascii

            return _OWN_NAME + "-".join(re.findall("[a-z0-9]{1,8}", anyascii(self.name).lower()))
        tag = langcodes.Language.get(self.code).prefer_macrolanguage()
        usual = tag.language != "zh" and tag.script == langcodes.Language.make(tag.language).maximize().script
        return str(langcodes.Language.make(tag.language, territory=tag.territory) if usual else tag)

    def matches(self, label: str) -> bool:
        """Whether a file's label, such as EN-GB, English or "English (en)", means this language."""
        return self.closeness(label) > 0

    def closeness(self, label: str) -> int:
        """0 for another language. Of two labels that both match, the one that fits better scores more."""
        return _closeness(self, label.strip()) if len(label) <= 2 * _LONGEST_LABEL else 0


@dataclass(frozen=True, slots=True)
class LanguagePair:
    source: Language
    target: Language

    def turned(self, reverse: bool) -> "LanguagePair":
        return LanguagePair(self.target, self.source) if reverse else self


def is_language(label: str) -> bool:
    return bool(_coded(label) or _named(label))


@lru_cache(maxsize=1024)
def _closeness(language: Language, label: str) -> int:
    bracketed = re.fullmatch(r"(.+?)\s*[(\[](.+)[)\]]", label)
    if bracketed and not is_language(label) and _letters(label) != _letters(language.name):
        name, remark = bracketed.groups()
        if not is_language(name):
            return max(_closeness(language, name), _closeness(language, remark))
        # The remark may narrow the name, as in "Chinese (zh-TW)" and "Chinese (Traditional)".
        whole = _named(name)
        for finer in (remark, f"{remark} {name}"):
            if whole and (tag := _coded(finer) or _named(finer)) and _base(tag) == _base(whole):
                return _closeness(language, finer)
        return _closeness(language, name)
    if language.code.startswith(_OWN_NAME):
        names = map(_letters, (language.name, language.code, language.tag))
        return 2 if _letters(label) in names else int(bool(_UNCODED.fullmatch(label)))
    own = langcodes.Language.get(language.code)
    by_code = _coded(label)
    tags = by_code, _named(label) if label.istitle() or not by_code else None
    if not any(tags):
        tags = None, _named(label, "und")  # As other languages call it: Furlan, Inglese.
    return max(_fit(tag, own) if tag else 0 for tag in tags)


def _fit(tag: langcodes.Language, own: langcodes.Language) -> int:
    if _base(tag) != _base(own):
        return 0
    # Serbian is written in two scripts under one tag, but zh-TW rules out the usual one.
    script, usual = tag.maximize().script, langcodes.Language.make(tag.language).maximize().script
    if script != own.script and (tag.script or script != usual):
        return 0
    return 1 + 2 * (script == own.script) + (own.territory is not None and tag.territory == own.territory)


def _base(tag: langcodes.Language) -> str | None:
    code = tag.prefer_macrolanguage().language
    return _USUAL_CODES.get(code or "", code)


@lru_cache(maxsize=1024)
def _coded(label: str) -> langcodes.Language | None:
    if not 2 <= len(label) <= _LONGEST_LABEL:
        return None
    # A POSIX locale, as in gettext's catalogues: sr_RS@latin, pt_BR.UTF-8.
    label = re.sub(r"(?i)\.utf-?8|@\w+$", "", re.sub(r"(_[A-Z]{2})?@latin$", "_Latn", label))
    try:
        tag = langcodes.Language.get(label.replace(" ", "_"))
        return tag if tag.language and tag.is_valid() and tag.to_alpha3() else None
    except (ValueError, LookupError):
        return None


@lru_cache(maxsize=1024)
def _named(label: str, called_in: str = "en") -> langcodes.Language | None:
    # Not `langcodes.find`, which takes any word that merely starts with a name.
    codes = _names(called_in).get(normalize_name(label)) if label.isprintable() else None
    tag = langcodes.Language.get(codes[0].decode()) if codes else None
    return tag if tag and tag.language else None


@cache
def _names(called_in: str) -> Any:
    return load_trie(data_filename(f"trie/{called_in}/name_to_language.marisa"))


def _own_name(label: str) -> str:
    """The name of a language that has no code, unless it looks like a slip for one that has."""
    name = label.removeprefix(_OWN_NAME)
    is_a_name = _letters(name) and name.isprintable() and len(name) <= _LONGEST_LABEL
    if not is_a_name or (name == label and _LIKE_A_CODE.fullmatch(label)):
        raise InputError(
            f"Unknown language {label!r}; use a code such as fur_Latn or fur, or the language's name."
        )
    if name == label and (meant := _nearest_name(name)):
        raise InputError(
            f"Unknown language {label!r}; did you mean {meant}?"
            f" For a language that has no code, write {_OWN_NAME + name!r}."
        )
    return name


def _nearest_name(name: str) -> str | None:
    from rapidfuzz import distance, process

    typos = min(len(name) // _LETTERS_PER_TYPO, 2)
    names = _names("en").keys()
    found = process.extractOne(normalize_name(name), names, scorer=distance.OSA.distance, score_cutoff=typos)
    return found[0].title() if found else None


def _letters(label: str) -> str:
    return "".join(filter(str.isalnum, label.casefold()))
