"""Which of a project's two languages a text is in, where its file does not say."""

from collections.abc import Sequence

import regex

from ..core.languages import Language
from ..core.pairs import Side
from ..core.words import words
from .workspace import Workspace

_SAMPLE = 300
_FEWEST_SIGNS = 30
_CLEAR_MAJORITY = 4
_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Han Hira Kana", "Kore": "Hang"}
# English is one side of most projects, so it is worth knowing before there is a pool.
_ENGLISH = frozenset(
    words("the and of to that with this from have are you your not it which they were will be been can has")
)
_ENGLISH_SHARE = 0.08


def apparent_order(workspace: Workspace, rows: Sequence[tuple[str, str]]) -> Side | None:
    """The side that the first column clearly is, with the second as clearly the other."""
    sample = rows[:: len(rows) // _SAMPLE + 1]
    columns = [[row[column] for row in sample] for column in (0, 1)]
    for clue in (_by_script, _by_english, _by_pool):
        first, second = (clue(workspace, texts) for texts in columns)
        if first and second and first is not second:
            return first
    return None


def apparent_side(workspace: Workspace, texts: Sequence[str]) -> Side | None:
    sample = texts[:_SAMPLE]
    return _by_script(workspace, sample) or _by_pool(workspace, sample) or _by_english(workspace, sample)


def _by_script(workspace: Workspace, texts: Sequence[str]) -> Side | None:
    text, languages = "".join(texts), workspace.languages
    try:
        return _majority(
            *(len(regex.findall(_letter(each), text)) for each in (languages.source, languages.target))
        )
    except regex.error:
        return None  # A language with no code, or a script that Unicode does not name.


def _letter(language: Language) -> str:
    script = language.code.partition("_")[2]
    return "|".join(rf"\p{{Script={name}}}" for name in _SCRIPTS.get(script, script).split(" "))


def seems_english(texts: Sequence[str]) -> bool | None:
    """None if it is not clear."""
    found = [word for text in texts[:: len(texts) // _SAMPLE + 1] for word in words(text)]
    known = [word for word in found if word in _ENGLISH]
    if len(found) < _FEWEST_SIGNS:
        return None
    # One or two of the words may be common in another language too.
    if len(known) >= _ENGLISH_SHARE * len(found) and len(set(known)) > 2:
        return True
    return False if len(known) * _CLEAR_MAJORITY <= _ENGLISH_SHARE * len(found) else None


def _by_english(workspace: Workspace, texts: Sequence[str]) -> Side | None:
    source, target = workspace.languages.source.matches("en"), workspace.languages.target.matches("en")
    is_english = seems_english(texts) if source != target else None
    if is_english is None:
        return None
    return Side.SOURCE if is_english == source else Side.TARGET


def _by_pool(workspace: Workspace, texts: Sequence[str]) -> Side | None:
    known = workspace.record.pairs.first_trusted(_SAMPLE)
    sources, targets = ({word for pair in known for word in words(getattr(pair, side))} for side in Side)
    found = [word for text in texts for word in words(text) if (word in sources) != (word in targets)]
    as_source = sum(word in sources for word in found)
    return _majority(as_source, len(found) - as_source)


def _majority(for_source: int, for_target: int) -> Side | None:
    fewer, more = sorted((for_source, for_target))
    if more < max(_FEWEST_SIGNS, _CLEAR_MAJORITY * fewer):
        return None
    return Side.SOURCE if for_source == more else Side.TARGET
