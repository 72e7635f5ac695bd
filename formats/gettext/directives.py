"""What a program reads in an entry that is flagged as a format string, such as `c-format`."""

import re
from collections.abc import Sequence
from itertools import count

from ...core.placeholders import are_intact

_PRINTF = re.compile(
    r"%%|%(?:(?P<number>\d++)\$|\((?P<name>[^()%]*+)\))?[-+ #0'I]*+"
    r"(?P<width>[\d.*$]*+)(?P<type><\w+>|(?:hh?|ll?|[Lqjzt])?[a-zA-Z@])|%"
)
_DATE_FIELD = re.compile(r"%[-_0]?[BHMYbmy]")
_BRACES = re.compile(r"\{\{|\}\}|\{[^{}]*+\}|[{}]")
_NUMBERS = re.compile(r"%L?\d+")
_TILDES = re.compile(r"~[\d,:@]*+.?")
_SYNTAXES = {
    **dict.fromkeys(("python-brace", "perl-brace", "java", "csharp", "c++", "rust"), _BRACES),
    **dict.fromkeys(("qt", "kde", "kde-kuit", "ycp", "smalltalk"), _NUMBERS),
    **dict.fromkeys(("lisp", "scheme"), _TILDES),
    "sh": re.compile(r"\$\{?\w+\}?|\$\{"),
    "qt-plural": re.compile(r"%L?n"),
}
_NEVER_NUMBERED = ("python", "lua")

Argument = tuple[int | str, str]
"""Its position or name, and its type."""


def fits(flags: Sequence[str], source: str, target: str, *, may_omit: bool = False) -> bool:
    """Whether the target takes the source's arguments. A plural form for a few numbers may omit the last."""
    for syntax in _syntaxes(flags):
        theirs, ours = _arguments(syntax, source), _arguments(syntax, target)
        positions = {place for place, _ in ours if isinstance(place, int)}
        has_gap = max(positions, default=0) > len(positions)
        if ours != theirs and not (may_omit and ours < theirs and not has_gap):
            return False
    return True


def only_differ_in(flags: Sequence[str], source: str, target: str) -> bool:
    """Whether the placeholders are the same but for a date's fields, or the directives that `fits` checks."""
    is_checked = any(syntax not in _SYNTAXES for syntax in _syntaxes(flags))
    is_date = all(map(_DATE_FIELD.search, (source, target)))
    return (is_checked or is_date) and are_intact(_PRINTF.sub("x", source), _PRINTF.sub("x", target))


def _syntaxes(flags: Sequence[str]) -> list[str]:
    named = (flag.removeprefix("possible-") for flag in flags if flag.endswith("-format"))
    return [flag.removesuffix("-format") for flag in named if not flag.startswith(("no-", "impossible-"))]


def quoted(flags: Sequence[str], text: str) -> str:
    """In Java's MessageFormat, a lone apostrophe would hide itself and the arguments after it."""
    return (
        re.sub(r"''|'[{}]'|'", lambda found: found[0].ljust(2, "'"), text)
        if "java" in _syntaxes(flags)
        else text
    )


def _arguments(syntax: str, text: str) -> set[Argument]:
    if pattern := _SYNTAXES.get(syntax):
        return {(each, "") for each in pattern.findall(text) if each not in ("{{", "}}")}
    positions = count(1)
    directives = [each for each in _PRINTF.finditer(text) if each[0] not in ("%%", "%m")]
    arguments: set[Argument] = {
        (
            each["name"] or (int(each["number"][:9]) if each["number"] else next(positions)),
            "*" * (each["width"] or "").count("*") + (each["type"] or "").replace("i", "d"),
        )
        for each in directives
    }
    numbered = {bool(each["number"]) for each in directives}
    if True in numbered and (False in numbered or syntax in _NEVER_NUMBERED):
        arguments.add(("%", "misnumbered"))
    return arguments
