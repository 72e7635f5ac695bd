"""Files of translation pairs, in any format, read for a project's two languages."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ..core.errors import InputError
from ..core.languages import Language, LanguagePair
from ..core.pairs import Origin, Pair, Side
from ..core.segments import MAX_SEGMENT_CHARACTERS, checked_segment
from . import tmx
from .columns import YES, is_machine, needs_review
from .entries import Entry, read_entries
from .text import FilePath, read_aligned, read_bytes, suffix_of
from .units import SOURCE, TARGET, Unit, in_other_languages, sides_of, stated_origin
from .xml import is_xml, local_name, parse_xml

INCOMPLETE = "with one side empty"
_UNREVIEWED = "not reviewed"
_FOREIGN = "in other languages"
_XML_SUFFIXES = (".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".xml", ".tbx")
_CATALOGUE_SUFFIXES = (".po", ".pot", ".mo", ".gmo")
_CATALOGUE = re.compile(rb'\xde\x12\x04\x95|\x95\x04\x12\xde|(\xef\xbb\xbf)?(#.*\n|\r?\n)*+msg(id|ctxt) +"')
_NAME_PART = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}(?![a-z])|[^\W\d_]+")


@dataclass
class ParallelText:
    pairs: list[Pair] = field(default_factory=list)
    """In the project's direction if `by_language`, else in the file's."""
    lines: list[int] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    by_language: bool = True
    original: Side = Side.SOURCE
    """The side of `pairs` that the file has first."""
    assumed: Side | None = None
    """The side whose language the file does not name, if it names the other's, as a catalogue does."""


def read_units(path: FilePath, target_path: FilePath | None, languages: LanguagePair) -> Iterable[Unit]:
    if target_path is not None:
        rows = enumerate(zip(*read_aligned(path, target_path), strict=True), 1)
        return (
            Unit({SOURCE: first, TARGET: second}, line=n) for n, (first, second) in rows if first or second
        )
    data, suffix = read_bytes(path), suffix_of(path)
    if suffix in _CATALOGUE_SUFFIXES or _CATALOGUE.match(data):
        from . import gettext

        return gettext.units_of(data, path)
    if suffix not in _XML_SUFFIXES and not is_xml(data):
        return (_unit(entry, languages) for entry in read_entries(data, path, languages))
    tree = parse_xml(data, path)
    match local_name(tree.getroot()):
        case "tmx":
            return tmx.units_of(tree)
        case "xliff":
            from . import xliff

            return xliff.units_of(tree, path)
        case "martif" | "tbx":
            raise InputError(f"{path} is a glossary, not a memory; add it as one, with --glossary.")
        case other:
            raise InputError(f"{path} is XML that starts with <{other}>, which is neither TMX nor XLIFF.")


def _unit(entry: Entry, languages: LanguagePair) -> Unit:
    columns = entry.columns
    if columns is None:
        return Unit({}, skipped="on sheets without the headings")
    origin = stated_origin(entry.named("origin"))
    is_unreviewed = (
        needs_review(entry.at(columns.status))
        or is_machine(entry.named("origin"))
        or entry.named("fuzzy", "needs review").lower() in YES
    )
    if columns.named("accepted") is not None and columns.named("reasons") is not None:
        # What `translate --json` writes.
        origin, is_unreviewed = Origin.SELF, entry.named("accepted").lower() not in YES
    return Unit(entry.texts(languages), entry.at(columns.context), not is_unreviewed, "", origin, entry.line)


def pairs_in(units: Iterable[Unit], name: FilePath, languages: LanguagePair, origin: Origin) -> ParallelText:
    """The usable pairs, of `origin` unless the file states a lower one. No such pair is an error."""
    text, seen = ParallelText(), set[str]()

    @cache
    def sides(labels: tuple[str, ...]) -> tuple[str, str] | None:
        seen.update(labels)
        return sides_of(labels, languages)

    for number, unit in enumerate(units, 1):
        labels = sides(tuple(unit.texts))
        texts = [unit.texts[label].strip() for label in labels or ()]
        if reason := unit.skipped or _fault(unit, texts):
            text.skipped[reason] += 1
            continue
        assert labels
        place = f"Line {unit.line} of {name}" if unit.line else f"Unit {number} of {name}"
        source, target, context = (checked_segment(each, place) for each in (*texts, unit.context))
        if not text.pairs and next(iter(unit.texts)) == labels[1]:
            text.original = Side.TARGET
        unnamed = [side for side, label in zip(Side, labels, strict=True) if label in (SOURCE, TARGET)]
        text.by_language &= len(unnamed) < 2
        text.assumed = unnamed[0] if len(unnamed) == 1 else None
        stated = unit.origin if unit.origin and unit.origin.rank < origin.rank else origin
        original = text.original if unit.origin and stated is not Origin.HUMAN else None
        text.pairs.append(Pair(source, target, stated, original, context=context))
        text.lines.append(unit.line)
    if not text.pairs:
        raise InputError(_nothing_usable(text.skipped, seen, name, languages))
    return text


def _fault(unit: Unit, texts: list[str]) -> str:
    if not texts:
        return _FOREIGN if len(unit.texts) > 1 else INCOMPLETE
    if not all(texts):
        return INCOMPLETE
    if not unit.reviewed:
        return _UNREVIEWED
    # In a memory this is one odd unit. In a table it is a sign of broken quoting or line ends, and an error.
    is_long = not unit.line and max(map(len, texts)) > MAX_SEGMENT_CHARACTERS
    return f"over {MAX_SEGMENT_CHARACTERS:,} characters" if is_long else ""


def _nothing_usable(skipped: Counter[str], labels: set[str], name: FilePath, languages: LanguagePair) -> str:
    if skipped[_FOREIGN] and not skipped[_UNREVIEWED]:
        return in_other_languages(labels, name, languages)
    return f"Nothing to add: {name} has no usable pair" + (
        f"; skipped {listed(skipped)}." if skipped else "."
    )


def listed(counts: Counter[str]) -> str:
    *first, last = [f"{count:,} {reason}" for reason, count in counts.items() if count]
    return f"{', '.join(first)} and {last}" if first else last


def languages_in_name(path: FilePath, languages: LanguagePair) -> list[Language]:
    """Which of the two languages a file's name mentions, in order: en-fur.tsv, train.fur."""
    parts = _NAME_PART.findall(Path(path).name)
    return [each for part in parts for each in (languages.source, languages.target) if each.matches(part)]
