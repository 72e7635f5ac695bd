"""Glossary files: TBX, a table or JSON lines."""

from ..core.errors import InputError
from ..core.glossary import Term
from ..core.languages import LanguagePair
from . import tbx
from .columns import YES, is_forbidden, is_kept, plain
from .entries import Entry, read_entries
from .parallel import languages_in_name
from .text import FilePath, read_bytes, suffix_of
from .units import SOURCE, TARGET, in_other_languages, sides_of
from .xml import is_xml, parse_xml


def read_terms(path: FilePath, languages: LanguagePair, reverse: bool = False) -> list[Term]:
    """In the direction of `languages`, without forbidden terms. A side that the file lacks is empty.

    `reverse` says that a table which names no languages has the target language first.
    """
    data = read_bytes(path)
    if suffix_of(path) == ".tbx" or is_xml(data):
        return tbx.terms_of(parse_xml(data, path), path, languages)
    reverse = reverse or languages_in_name(path, languages)[-2:] == [languages.target, languages.source]
    terms, foreign = [], set[str]()
    for entry in read_entries(data, path, languages, notes=True):
        texts = entry.texts(languages)
        labels = sides_of(tuple(texts), languages)
        if labels is None:
            foreign.update(texts)
        elif term := _term(entry, texts[labels[0]], texts[labels[1]]):
            terms.append(term.reversed() if reverse and labels == (SOURCE, TARGET) else term)
    if foreign and not terms:
        raise InputError(in_other_languages(foreign, path, languages))
    return terms


def _term(entry: Entry, source: str, target: str) -> Term | None:
    columns = entry.columns
    assert columns
    note = entry.at(columns.note)
    flags = entry.at(columns.status), entry.named("flags", "usage")
    if any(map(is_forbidden, flags)) or entry.named("forbidden", "deprecated").lower() in YES:
        return None
    # "Do not translate" may stand in place of a translation.
    written = [text for text in (source, target) if not is_kept("", text)]
    if len(written) == 1 and written[0]:
        source = target = written[0]
    others = [(i, plain(heading)) for i, heading in enumerate(columns.headings)]
    if any(is_kept(kind, entry.at(i)) for i, kind in others if i not in (columns.source, columns.target)):
        source = target = source or target
    return Term(source, target, note)
