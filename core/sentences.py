"""Paragraphs as sentences, and as chunks of sentences that know their neighbours."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import regex
import sentencex

from .languages import Language
from .placeholders import placeholder_spans
from .segments import Segment

CHUNK_SENTENCES = 4
_TAG = regex.compile(r"<(/?)([^\s/>]+)[^>]*(?<!/)>").fullmatch
_NEEDS_NO_SPACE = regex.compile(r"[\u3000-\u303f\uff00-\uff65\p{Han}\p{Hiragana}][”’]?\Z").search


def sentences(paragraph: str, language: Language) -> list[str]:
    """Each with the space that follows it. None ends inside a placeholder or a pair of tags."""
    inside = _protected_positions(paragraph)
    found = sentencex.get_sentence_boundaries(language.tag.partition("-")[0], paragraph)
    starts = [each["start_index"] for each in found if each["text"].strip()][1:]
    edges = [0, *(start for start in starts if not inside[start]), len(paragraph)]
    return [paragraph[start:end] for start, end in pairwise(edges)]


def chunks(
    paragraph: str,
    language: Language,
    size: int = CHUNK_SENTENCES,
    stands_alone: Callable[[str], bool] = lambda _: False,
) -> list[str]:
    """Runs of at most `size` sentences, as even as may be."""
    found = []
    for is_alone, group in groupby(sentences(paragraph, language), lambda each: stands_alone(each.strip())):
        run = list(group)
        count = len(run) if is_alone else -(-len(run) // size)
        edges = [len(run) * i // count for i in range(count + 1)]
        found += ["".join(run[start:end]).strip() for start, end in pairwise(edges)]
    return found


def with_neighbours(segments: Sequence[Segment]) -> list[Segment]:
    """Consecutive segments of one document, each told of the one before it and the one after."""
    texts = ["", *(segment.source for segment in segments), ""]
    return [replace(segment, before=texts[i], after=texts[i + 2]) for i, segment in enumerate(segments)]


def joined(texts: Sequence[str]) -> str:
    """Sentences or lines as one text, with spaces between them unless their script writes none."""
    spaced = (text if _NEEDS_NO_SPACE(text[-2:]) else f"{text} " for text in texts)
    return "".join(spaced).strip()


def _protected_positions(text: str) -> bytearray:
    spans = placeholder_spans(text)
    opened: dict[str, list[int]] = {}
    for start, end in list(spans):
        if tag := _TAG(text[start:end]):
            starts = opened.setdefault(tag[2], [])
            if not tag[1]:
                starts.append(start)
            elif starts:
                spans.append((starts.pop(), end))
    inside = bytearray(len(text) + 1)
    for start, end in spans:
        inside[start + 1 : end] = b"\1" * (end - start - 1)
    return inside
