"""Segments: what is known of each, their limits, and when two of them count as the same."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .errors import InputError
from .glossary import Term

MAX_SEGMENT_CHARACTERS = 20_000
_APOSTROPHES = str.maketrans("’‘ʼ", "'''")


@dataclass(frozen=True, slots=True)
class Segment:
    """A text to translate, with all that a model may be told about it."""

    source: str
    draft: str = ""
    context: str = ""
    """What tells it from other uses of the same text, such as a catalogue's msgctxt."""
    notes: tuple[str, ...] = ()
    """Comments for the translator."""
    before: str = ""
    after: str = ""
    """With `before`, its neighbours in a document."""
    hints: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Words with their likely translations."""
    terms: tuple[Term, ...] = ()
    """The glossary's terms for its words."""


def as_segments(texts: Sequence[str | Segment], drafts: Sequence[str] | None = None) -> list[Segment]:
    """A caller's texts, checked, with their drafts if there are any."""
    plain = texts if isinstance(texts, str) else [getattr(text, "source", text) for text in texts]
    segments = [
        replace(text, source=source) if isinstance(text, Segment) else Segment(source)
        for source, text in zip(checked_segments(plain), texts, strict=True)
    ]
    if drafts is None:
        return segments
    if len(drafts) != len(segments):
        raise InputError(
            f"There are {len(segments):,} segments but {len(drafts):,} drafts; they must be aligned."
        )
    checked = checked_segments(drafts, "Draft")
    return [replace(segment, draft=draft) for segment, draft in zip(segments, checked, strict=True)]


def checked_segment(text: object, place: str) -> str:
    """The text without outer white space, if it can be a segment. `place` names it in an error."""
    if not isinstance(text, str):
        raise InputError(f"{place} is {type(text).__name__}, not text.")
    if len(text) > MAX_SEGMENT_CHARACTERS:
        raise InputError(f"{place} has {len(text):,} characters; the limit is {MAX_SEGMENT_CHARACTERS:,}.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{place} holds half of a surrogate pair, which is not a character.") from None
    return text.strip()


def checked_segments(texts: Sequence[object], kind: str = "Segment") -> list[str]:
    if isinstance(texts, str):
        raise InputError(f"Expected a list of segments, not one string; write [{texts[:20]!r}].")
    return [checked_segment(text, f"{kind} {number}") for number, text in enumerate(texts, 1)]


def segment_key(text: str) -> bytes:
    """Equal for segments that differ only in Unicode form, apostrophes or spacing."""
    plain = " ".join(unicodedata.normalize("NFC", text).translate(_APOSTROPHES).split())
    return hashlib.blake2b(plain.encode(), digest_size=16).digest()


def fingerprint(*parts: object) -> str:
    """A digest of values, the same in every process. It names caches and seeds draws."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()
