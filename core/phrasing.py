"""Wording for messages."""

from .chat import Usage

_CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\t\n"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def printable(text: str) -> str:
    """Users' text for a terminal, which would obey its control characters."""
    return text.translate(_CONTROLS)


def spending(usage: Usage) -> str:
    cost = f", ${usage.cost:,.4f}" if usage.cost else ""
    return f"{counted(usage.calls, 'call')}, {counted(usage.tokens, 'token')}{cost}"
