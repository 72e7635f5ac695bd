"""A small sample to try Everglot on."""

from pathlib import Path

from ..formats.text import read_lines

SAMPLE = Path(__file__).with_name("sample.tsv")


def friulian_sample() -> list[tuple[str, str]]:
    """Model-written (Friulian, English) pairs. No speaker has checked them."""
    rows = (line.split("\t") for line in read_lines(SAMPLE)[1:])
    return [(friulian, english) for english, friulian in rows]
