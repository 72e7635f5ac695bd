"""Markdown tables for the benchmarks' reports."""

from collections.abc import Iterable, Sequence

from tabulate import tabulate


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Floats get one decimal; format a cell yourself for any other."""
    cells = [[f"{cell:.1f}" if isinstance(cell, float) else cell for cell in row] for row in rows]
    print(
        f"\n### {title}\n\n{tabulate(cells, headings, tablefmt='github', disable_numparse=True)}", flush=True
    )
