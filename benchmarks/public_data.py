"""The public data sets that benchmarks read, from the folder that EVERGLOT_DATA names."""

import gzip
import json
import os
import sys
import zlib
from pathlib import Path
from typing import Any

ENGLISH = "eng_Latn"
LANGUAGES = ("fur_Latn", "lij_Latn", "lmo_Latn", "bho_Deva", "hne_Deva")


def data_path(name: str) -> Path:
    if "EVERGLOT_DATA" not in os.environ:
        sys.exit("Set EVERGLOT_DATA to the folder of public data (see docs/benchmarks.md).")
    return Path(os.environ["EVERGLOT_DATA"], name)


def lines(name: str) -> list[str]:
    opener = gzip.open if name.endswith(".gz") else open
    with opener(data_path(name), "rt", encoding="utf-8") as file:
        return [line.strip() for line in file]


def records(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in lines(name)]


def flores(source: str, target: str) -> list[tuple[str, str]]:
    """The test set: FLORES-200 dev."""
    return list(zip(lines(f"flores-dev/{source}.dev.gz"), lines(f"flores-dev/{target}.dev.gz"), strict=True))


def human_pool(source: str, target: str) -> list[tuple[str, str]]:
    """OLDI Seed."""
    return list(zip(lines(f"seed/{source}"), lines(f"seed/{target}"), strict=True))


def teacher_pool(source: str, target: str) -> list[tuple[str, str]]:
    """GPT-3.5's translations of English sentences."""
    language = target if source == ENGLISH else source
    pairs = [(row["source"], row["target"]) for row in records(f"gpt35/{ENGLISH}-{language}.jsonl.gz")]
    return pairs if source == ENGLISH else [(other, english) for english, other in pairs]


def tuning_split(source: str, target: str) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The human pool as (kept, held out), with about a tenth of its articles held out for tuning."""
    kept: list[tuple[str, str]] = []
    held_out: list[tuple[str, str]] = []
    for article, pair in zip(lines("seed/metadata.tsv")[1:], human_pool(source, target), strict=True):
        (kept if zlib.crc32(article.encode()) % 10 else held_out).append(pair)
    return kept, held_out
