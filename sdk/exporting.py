"""Writing the memory or the lexicon to a file that other tools read."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import BinaryIO

from ..core.errors import InputError
from ..formats.spreadsheets import write_rows
from ..formats.tables import Cell
from ..formats.text import STANDARD_INPUT, FilePath, json_line, suffix_of, written_whole_bytes
from ..formats.tmx import write_tmx
from .workspace import Workspace

FORMATS = ("tmx", "tsv", "csv", "xlsx", "jsonl")
_LEAST_PROBABILITY = 0.05


def export(
    workspace: Workspace,
    path: FilePath = STANDARD_INPUT,
    *,
    format: str | None = None,
    lexicon: bool = False,
    reverse: bool = False,
) -> int:
    """Count what was written. The format is by default the suffix's, or TSV for `-`, standard output."""
    format = (format or suffix_of(path).lstrip(".") or "tsv").lower()
    choices = FORMATS[1:] if lexicon else FORMATS
    if str(path).lower().endswith(".gz"):
        raise InputError(f"Cannot write {path}: exports are not compressed.")
    if format not in choices:
        what = "lexicon" if lexicon else "memory"
        raise InputError(f"Cannot export the {what} as {format!r}; choose {', '.join(choices)}.")
    languages = workspace.languages.turned(reverse)
    pairs = (
        [] if lexicon else [pair.reversed() if reverse else pair for pair in workspace.record.pairs.live()]
    )
    headings = [languages.source.code, languages.target.code]
    rows: list[Sequence[Cell]]
    if lexicon:
        headings, rows = [*headings, "probability", "count"], list(_words(workspace, reverse))
    else:
        headings += ["origin", "context"]
        rows = [(pair.source, pair.target, pair.origin.value, pair.context) for pair in pairs]
    with nullcontext(sys.stdout.buffer) if path == STANDARD_INPUT else written_whole_bytes(path) as file:
        if format == "tmx":
            write_tmx(file, pairs, languages)
        elif format == "jsonl":
            _write_json_lines(file, headings, rows)
        else:
            write_rows(file, [headings, *rows], f".{format}")
    return len(rows)


def _write_json_lines(file: BinaryIO, headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    keys = ["source", "target", *headings[2:]]
    languages = {"source_lang": headings[0], "target_lang": headings[1]}
    for row in rows:
        file.write(f"{json_line(dict(zip(keys, row, strict=True)) | languages)}\n".encode())


def _words(workspace: Workspace, reverse: bool) -> Iterator[tuple[str, str, float, int]]:
    """Each word's likely translations, with how often the word occurs; the commonest word first."""
    from ..stores.lexicon.tokens import is_word, tokenize

    knowledge = workspace.knowledge(reverse)
    keys = (token.key for pair in knowledge.pool.trusted.pairs for token in tokenize(pair.source))
    for word, count in Counter(filter(is_word, keys)).most_common():
        for entry in knowledge.lexicon.lookup(word):
            if entry.probability >= _LEAST_PROBABILITY and is_word(entry.translation):
                yield word, entry.translation, round(float(entry.probability), 3), count
