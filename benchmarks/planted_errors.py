"""Errors planted in English translations. Each function returns None where its error cannot be planted."""

import re
from collections.abc import Callable

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}")
_AUXILIARY = re.compile(r"\b(is|are|was|were|will|would|can|could|should|may|must)( not)?\b(?!')")


def _changed(text: str, changed: str) -> str | None:
    return None if changed == text else changed


def dropped_clause(text: str) -> str | None:
    """Everything after a comma near the middle."""
    commas = [match.start() for match in re.finditer(", ", text) if 0.4 < match.start() / len(text) < 0.75]
    return text[: commas[0]] + "." if commas else None


def added_clause(text: str) -> str:
    return text.rstrip(".") + ", although many people in the region had expected something very different."


def changed_name(text: str) -> str | None:
    return _changed(text, _NAME.sub("Whitfield", text, count=1))


def changed_number(text: str) -> str | None:
    return _changed(text, re.sub(r"[1-9]", lambda digit: str(int(digit[0]) % 9 + 1), text, count=1))


def changed_negation(text: str) -> str | None:
    return _changed(text, _AUXILIARY.sub(lambda verb: verb[1] + ("" if verb[2] else " not"), text, count=1))


def loop(text: str) -> str:
    opening = text.split()[:8]
    return " ".join(opening + opening[-3:] * 6)


def refusal(text: str) -> str:
    return "I'm sorry, but I can't translate this text, as I am not familiar with its language."


PLANTED_ERRORS: dict[str, Callable[[str], str | None]] = {
    plant.__name__.replace("_", " "): plant
    for plant in (dropped_clause, added_clause, changed_name, changed_number, changed_negation, loop, refusal)
}
