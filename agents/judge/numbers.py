"""Whether a translation keeps its source's numbers, whatever the digits and separators."""

import unicodedata

import regex

from ...stores.lexicon.tokens import with_digits

# A space separates thousands only before exactly three digits; other separators may join any groups.
_NUMBER = regex.compile(r"\d+(?:[.,:'’٫٬]\d+|[\p{Zs}]\d{3}(?!\d))*")
# A page or paragraph number belongs to the layout, which differs from one language's edition to the next.
_LABEL = regex.compile(r"^\s*\d{1,3}\.? (?=\p{Lu})")
_DIGITS = regex.compile(r"\d+")
_HOURS_ON_A_CLOCK = 12


def _significant(digits: str) -> str:
    """Without outer zeros, which change with the unit: 10 million is 1 crore."""
    return digits.strip("0") or "0"


def _numbers(text: str) -> list[list[str]]:
    """Each number as its groups of ASCII digits."""
    plain = with_digits(unicodedata.normalize("NFKC", text), "0")
    return [_DIGITS.findall(number) for number in _NUMBER.findall(plain)]


def _readings(numbers: list[list[str]]) -> set[str]:
    """Every way in which these numbers may appear in a translation."""
    readings: set[str] = set()
    for groups in numbers:
        readings.update(map(_significant, ["".join(groups), *groups]))
        if len(groups[0]) <= 2 and (hour := int(groups[0])) <= 2 * _HOURS_ON_A_CLOCK:
            readings.add(_significant(str((hour + _HOURS_ON_A_CLOCK) % (2 * _HOURS_ON_A_CLOCK))))
    return readings


def _unmatched(text: str, other: str) -> list[str]:
    readings = _readings(_numbers(other)) | {"0"}
    return [
        "".join(groups)
        for groups in _numbers(_LABEL.sub("", text))
        if _significant("".join(groups)) not in readings
        and not readings.issuperset(map(_significant, groups))
    ]


def _is_always_kept(digits: str) -> bool:
    """Translators often spell out a number of one or two digits, and round ones such as 300."""
    return len(digits) > 2 and len(_significant(digits)) > 1


def numbers_differ(source: str, output: str) -> bool:
    """True when a number was changed, or a long one was dropped or invented."""
    lost, new = _unmatched(source, output), _unmatched(output, source)
    return bool(lost and new) or any(map(_is_always_kept, lost + new))
