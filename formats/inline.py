"""Inline markup as the short tokens that a segment carries: `<g1>` and `</g1>` around text, `<x2/>` alone."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Generic, Literal, TypeVar

from .passages import UnfitError
from .xml import Element, local_name

T = TypeVar("T")
Role = Literal["<g{}>", "</g{}>", "<x{}/>"]
OPENS: Role = "<g{}>"
CLOSES: Role = "</g{}>"
ALONE: Role = "<x{}/>"
TOKEN = re.compile(r"</?g\d+>|<x\d+/>")
CONTAINERS = ("g", "pc", "mrk", "hi")
"""Elements of XLIFF and TMX that hold text. The content of any other is code."""


@dataclass(slots=True)
class Code(Generic[T]):
    """A piece of markup. One that opens and the one that closes it have the same `pair`."""

    markup: T
    role: Role = ALONE
    pair: object = None
    token: str = ""


def tokenized(parts: Sequence[str | Code[T]]) -> tuple[str, dict[str, Code[T]]]:
    """The text with a token for each code, and the code of each token."""
    codes, numbers, pairs = _paired(parts), _free_numbers(parts), {}
    for code in codes:
        if code.role == OPENS:
            pairs[code.pair] = next(numbers)
        code.token = code.role.format(next(numbers) if code.role == ALONE else pairs[code.pair])
    return _text(parts), {code.token: code for code in codes}


def detokenized(
    target: str,
    source: str,
    codes: Mapping[str, Code[T]],
    markup: Callable[[Code[T]], str],
    escaped: Callable[[str], str],
) -> str:
    """A translation of `source` with markup for its tokens. Raises UnfitError unless all are in order."""
    theirs, ours = ([token for token in TOKEN.findall(text) if token in codes] for text in (source, target))
    halves = [token for token in ours if codes[token].role != ALONE]
    # Pairs that overlap in the source, as formatting may, must keep their very order.
    is_in_order = _is_nested(halves) or halves == [token for token in theirs if codes[token].role != ALONE]
    if sorted(theirs) != sorted(ours) or not is_in_order:
        raise UnfitError("The translation does not keep the source's inline tags.")
    pieces = re.split(f"({TOKEN.pattern})", target)
    return "".join(markup(codes[piece]) if piece in codes else escaped(piece) for piece in pieces)


def tokenized_element(element: Element) -> tuple[str, dict[str, Code[Element]]]:
    return tokenized(list(_parts(element)))


def texts_of(elements: Sequence[Element]) -> list[str]:
    """The versions of one segment, the original first. A code has the same token in all of them."""
    if not any(len(element) for element in elements):
        return [element.text or "" for element in elements]
    text, codes = tokenized_element(elements[0])
    return [text, *(_numbered_like(list(codes.values()), list(_parts(each))) for each in elements[1:])]


def _parts(element: Element) -> Iterator[str | Code[Element]]:
    yield element.text or ""
    for child in element:
        name = local_name(child)
        is_protected = child.get("translate") == "no" or child.get("mtype") == "protected"
        if name in CONTAINERS and (child.text or len(child)) and not is_protected:
            if child.get("mtype") != "x-sdl-deleted":
                yield Code(child, OPENS, child)
                yield from _parts(child)
                yield Code(child, CLOSES, child)
        elif name in ("bpt", "bx", "sc", "ept", "ex", "ec"):
            pair = next(filter(None, map(child.get, ("i", "rid", "startRef", "id"))), None)
            yield Code(child, OPENS if name in ("bpt", "bx", "sc") else CLOSES, pair)
        elif name:
            yield Code(child)
        yield child.tail or ""


def _paired(parts: Sequence[str | Code[T]]) -> list[Code[T]]:
    """The codes, each pair with a `pair` of its own. Half of a pair stands alone."""
    codes = [part for part in parts if isinstance(part, Code)]
    waiting: dict[object, list[Code[T]]] = {}
    for position, code in enumerate(codes):
        role, code.role = code.role, ALONE
        if role == OPENS:
            waiting.setdefault(code.pair, []).append(code)
        elif role == CLOSES and waiting.get(code.pair):
            opening = waiting[code.pair].pop()
            opening.role, code.role = OPENS, CLOSES
            opening.pair = code.pair = position
    return codes


def _is_nested(halves: Sequence[str]) -> bool:
    opened = []
    for token in halves:
        if not token.startswith("</"):
            opened.append(token)
        elif not opened or opened.pop() != token.replace("/", ""):
            return False
    return True


def _free_numbers(parts: Sequence[str | Code[T]], first: int = 1) -> Iterator[int]:
    """Text that happens to look like a token stays text, so its number is never given out."""
    literal = TOKEN.findall("".join(part for part in parts if isinstance(part, str)))
    taken = {token.strip("</gx>") for token in literal}
    return (number for number in count(first) if str(number) not in taken)


def _numbered_like(originals: Sequence[Code[Element]], parts: Sequence[str | Code[Element]]) -> str:
    """Codes are matched by their ids or content, and those left over in their order."""
    codes = _paired(parts)
    unused = {code.token: code for code in originals if code.role != CLOSES}
    numbers = _free_numbers(parts, max((int(token.strip("</gx>")) for token in unused), default=0) + 1)
    for identity in (_identity, lambda element: local_name(element) == "mrk"):
        theirs = _by_occurrence([(code.role, identity(code.markup)) for code in unused.values()])
        tokens = dict(zip(theirs, unused, strict=True))
        waiting = [code for code in codes if code.role != CLOSES and not code.token]
        ours = _by_occurrence([(code.role, identity(code.markup)) for code in waiting])
        for code, key in zip(waiting, ours, strict=True):
            code.token = tokens.get(key, "")
            unused.pop(code.token, None)
    openings: dict[object, str] = {}
    for code in codes:
        if code.role == CLOSES:
            code.token = openings[code.pair].replace("<", "</")
        # A translator's comment or a tool's bookmark is no part of the translation.
        elif not code.token and (
            local_name(code.markup) != "mrk" or (code.role == ALONE and code.markup.text)
        ):
            code.token = code.role.format(next(numbers))
        if code.role == OPENS:
            openings[code.pair] = code.token
    return _text(parts)


def _identity(element: Element) -> object:
    is_code = local_name(element) not in CONTAINERS
    return element.get("x") or (is_code and element.text) or element.get("id") or element.get("mid")


def _by_occurrence(keys: Sequence[object]) -> Iterator[tuple[object, int]]:
    seen: Counter[object] = Counter()
    for key in keys:
        seen[key] += 1
        yield key, seen[key]


def _text(parts: Sequence[str | Code[T]]) -> str:
    return "".join(part if isinstance(part, str) else part.token for part in parts)
