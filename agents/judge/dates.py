"""Whether a translation keeps its source's months, weekdays and days of the month."""

from collections.abc import Callable, Sequence
from functools import cache

from ...core.languages import LanguagePair
from ...core.words import words
from ...stores.lexicon import Direction
from ...stores.lexicon.arrays import Floats

_MONTHS = 12
_LONGEST_MONTH = 31
_LEAST_LINK = 0.4
# The day may stand on either side, beyond an ordinal's ending and a particle: 3rd of May.
_REACH = 3

Names = dict[str, int]
"""Months are numbered from 0, and weekdays follow them."""


def dates_differ(
    languages: LanguagePair, lexicon: Direction, source: Sequence[str], output: Sequence[str]
) -> bool:
    """True when a month, a weekday or a month's day gave way to another. One that was only lost passes."""
    ours, theirs = _names(languages.source.code), _names(languages.target.code)
    before, after = _named(source, ours), _named(output, theirs)
    if after and not ours:
        before = _learned(theirs, lambda names: lexicon.word_probabilities(source, names)[0])
    if before and not theirs:
        after = _learned(ours, lambda names: lexicon.word_probabilities(names, output)[1].T)
    lost, new = set(before.values()) - set(after.values()), set(after.values()) - set(before.values())
    return any((old < _MONTHS) == (other < _MONTHS) for old in lost for other in new) or bool(
        _days(source, before) - _small_numbers(output) and _days(output, after) - _small_numbers(source)
    )


@cache
def _names(code: str) -> Names:
    """From Unicode's locale data, where it has the language."""
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(code)
    except (UnknownLocaleError, ValueError):
        return {}
    meanings: dict[str, set[int]] = {}
    for table, offset in ((locale.months, -1), (locale.days, _MONTHS)):
        for use in ("format", "stand-alone"):
            for number, name in table[use]["wide"].items():
                for word in words(name):
                    meanings.setdefault(word, set()).add(number + offset)
    # What several names share is a particle, or the word for month.
    return {
        word: min(numbers)
        for word, numbers in meanings.items()
        if len(numbers) == 1 and len(word) > 1 and not word.isdigit()
    }


def _named(text: Sequence[str], names: Names) -> dict[int, int]:
    return {place: names[word] for place, word in enumerate(text) if word in names}


def _learned(names: Names, links: Callable[[list[str]], Floats]) -> dict[int, int]:
    """The words that the pairs translate with the other language's names. `links` has a row for each word."""
    numbers = list(names.values())
    return {
        place: numbers[row.argmax()]
        for place, row in enumerate(links(list(names)))
        if row.max() > _LEAST_LINK
    }


def _days(text: Sequence[str], named: dict[int, int]) -> set[int]:
    months = (place for place, number in named.items() if number < _MONTHS)
    return _small_numbers([word for at in months for word in text[max(at - _REACH, 0) : at + _REACH + 1]])


def _small_numbers(text: Sequence[str]) -> set[int]:
    numbers = {int(word) for word in text if word.isdecimal() and len(word) <= 2}
    return {number for number in numbers if 0 < number <= _LONGEST_MONTH}
