"""Termbases: TBX version 2 and version 3, whose elements differ in little but their names."""

import re
from collections.abc import Iterator

from ..core.errors import InputError
from ..core.glossary import Term
from ..core.languages import Language, LanguagePair
from .columns import is_forbidden, is_kept, plain
from .text import FilePath
from .units import in_other_languages
from .xml import Element, Tree, children, language_of, local_name

_MOST_SYNONYMS = 20
_STATUSES = re.compile(r"(administrative |usage |x )?status|normative authorization|weblate flags")


def terms_of(tree: Tree, name: FilePath, languages: LanguagePair) -> list[Term]:
    """One term for each pair of synonyms, the preferred first. A missing side is empty."""
    if local_name(tree.getroot()) not in ("martif", "tbx"):
        raise InputError(f"{name} is XML, but no TBX glossary.")
    terms = [
        term for entry in tree.iter("{*}termEntry", "{*}conceptEntry") for term in _terms(entry, languages)
    ]
    labels = {language_of(section) for section in tree.iter("{*}langSet", "{*}langSec")}
    translated = [term for term in terms if not term.is_kept]
    if (translated or (labels and not terms)) and not any(term.source and term.target for term in translated):
        raise InputError(in_other_languages(labels, name, languages))
    return terms


def _terms(entry: Element, languages: LanguagePair) -> list[Term]:
    sources, targets = (_synonyms(entry, language) for language in (languages.source, languages.target))
    note = next((_text(each) for each in entry.iter("{*}*") if _kind(each) in ("definition", "note")), "")
    if any(is_kept(kind, value) for kind, value in _fields(entry)) and (sources or targets):
        return [Term(text, text, note) for text in sources or targets]
    return [Term(source, target, note) for source in sources or [""] for target in targets or [""]]


def _synonyms(entry: Element, language: Language) -> list[str]:
    sections = [each for each in children(entry, "langSet", "langSec") if language.matches(language_of(each))]
    allowed = []
    for holder in (holder for section in sections for holder in children(section, "tig", "ntig", "termSec")):
        statuses = [value for kind, value in _fields(holder) if _STATUSES.fullmatch(kind)]
        term = holder.find(".//{*}term")
        if term is not None and _text(term) and not any(map(is_forbidden, statuses)):
            allowed.append((not any("preferred" in status.lower() for status in statuses), _text(term)))
    return [text for _, text in sorted(allowed, key=lambda each: each[0])[:_MOST_SYNONYMS]]


def _fields(holder: Element) -> Iterator[tuple[str, str]]:
    """Data categories, which are elements' types, elements' names or attributes, as the dialect has it."""
    for element in holder.iter("{*}*"):
        yield _kind(element), element.text or ""
        if flags := element.get("weblate-flags"):
            yield "weblate flags", flags


def _kind(element: Element) -> str:
    return plain(element.get("type") or local_name(element))


def _text(element: Element) -> str:
    return " ".join(str(element.xpath("string()")).split())
