"""Lists of results that a notebook shows as tables, and that convert to data frames."""

from importlib import import_module
from typing import Any, Protocol, TypeVar

from .errors import InputError

_ROWS_SHOWN = 60


class HasRow(Protocol):
    def row(self) -> dict[str, Any]: ...


T = TypeVar("T", bound=HasRow)


class Rows(list[T]):
    def to_frame(self) -> Any:
        """A pandas frame."""
        return optional("pandas").DataFrame([each.row() for each in self])

    def _repr_html_(self) -> str:
        from tabulate import tabulate

        rows = [{name: _shown(cell) for name, cell in each.row().items()} for each in self[:_ROWS_SHOWN]]
        more = f"<p>and {len(self) - len(rows):,} more</p>" if len(self) > len(rows) else ""
        grid = str(tabulate(rows, "keys", tablefmt="html", disable_numparse=True))
        return grid.replace("<td>", '<td dir="auto">') + more


def optional(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f"This needs {module}; install Everglot with its `notebook` extra.") from None


def _shown(cell: object) -> object:
    return f"{cell:.2f}" if isinstance(cell, float) else cell
