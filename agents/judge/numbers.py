"""Whether a translation keeps its source's numbers, whatever the digits and separators."""

import unicodedata

import regex

# A space separates thousands only before exactly three digits; other separators may join any groups.
_NUMBER = regex.compile(r"\d+(?:[.,:'’٫٬]\d+|[\p{Zs}]\d{3}(?!\d))*")
_DIGITS = regex.compile(r"\d+")
_HOURS_ON_A_CLOCK = 12


def _significant(digits: str) -> str:
    """Without outer zeros, which change with the unit: 10 million is 1 crore."""
    return digits.strip("0") or "0"


def _groups(number: str) -> list[str]:
    return ["".join(str(unicodedata.decimal(digit, 0)) for digit in run) for run in _DIGITS.findall(number)]


def _readings(numbers: list[list[str]]) -> set[str]:
    """Every way in which these numbers may appear in a translation."""
    readings: set[str] = set()
    for groups in numbers:
        readings.update(map(_significant, ["".join(groups), *groups]))
        if len(groups[0]) <= 2 and (hour := int(groups[0])) <= 2 * _HOURS_ON_A_CLOCK:
            readings.add(_significant(str((hour + _HOURS_ON_A_CLOCK) % (2 * _HOURS_ON_A_CLOCK))))
    return readings


def _unmatched(numbers: list[list[str]], others: list[list[str]]) -> list[str]:
    readings = _readings(others) | {"0"}
    return [
        "".join(groups)
        for groups in numbers
        if _significant("".join(groups)) not in readings
        and not readings.issuperset(map(_significant, groups))
    ]


def _is_always_kept(digits: str) -> bool:
    """Translators often spell out a number of one or two digits, and round ones such as 300."""
    return len(digits) > 2 and len(_significant(digits)) > 1


def numbers_differ(source: str, output: str) -> bool:
    """True when a number was changed, or a long one was dropped or invented."""
    given, written = (
        [_groups(number) for number in _NUMBER.findall(unicodedata.normalize("NFKC", text))]
        for text in (source, output)
    )
    lost, new = _unmatched(given, written), _unmatched(written, given)
    return bool(lost and new) or any(map(_is_always_kept, lost + new))
