"""A table of results: as text, as HTML, as a plot and as a data frame."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

from tabulate import tabulate

from ..core.display import optional
from ..core.significance import Estimate

Cell = str | int | float | Estimate | None
Row = dict[str, Cell]
_ENDS = ("low", "high")


@dataclass(frozen=True, repr=False)
class Table:
    title: str
    rows: Sequence[Row]
    measure: str = "chrF++"
    """The column that is plotted. Those before it say what a row is."""
    over: str | None = None
    """A column of numbers to plot it over, as lines. Without one, each row is a dot."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row))

    def to_json(self) -> dict[str, Any]:
        rows = [
            {name: asdict(cell) if isinstance(cell, Estimate) else cell for name, cell in row.items()}
            for row in self.rows
        ]
        return {"title": self.title, "rows": rows}

    def to_frame(self) -> Any:
        """A pandas frame, in which an interval takes the columns `NAME low` and `NAME high`."""
        return optional("pandas").DataFrame([_flat(row) for row in self.rows])

    def plot(self) -> Any:
        """A matplotlib figure."""
        return plot([self])

    def draw(self, axes: Any) -> None:
        labels = [name for name in self.columns[: self.columns.index(self.measure)] if name != self.over]
        named = [
            (", ".join(filter(None, (_text(name, row.get(name)) for name in labels))), _flat(row))
            for row in self.rows
            if row.get(self.measure) is not None
        ]
        axes.set_title(self.title, loc="left", wrap=True)
        axes.grid(alpha=0.3)
        if self.over is None:
            values, margins = self._points([row for _, row in named])
            axes.errorbar(values, range(len(named)), xerr=margins, fmt="o", capsize=3)
            axes.set_yticks(range(len(named)), [name for name, _ in named])
            axes.set(xlabel=self.measure, ylim=(len(named), -1))
            return
        for line in dict.fromkeys(name for name, _ in named):
            rows = [row for name, row in named if name == line]
            values, margins = self._points(rows)
            axes.errorbar([row[self.over] for row in rows], values, margins, fmt="o-", capsize=3, label=line)
        axes.set(xlabel=self.over, ylabel=self.measure)
        if labels:
            axes.legend()

    def _points(self, rows: Sequence[dict[str, Any]]) -> tuple[list[float], list[list[float]]]:
        name = self.measure
        margins = [[abs(row.get(f"{name} {end}", row[name]) - row[name]) for row in rows] for end in _ENDS]
        return [row[name] for row in rows], margins

    def grid(self, form: str = "github") -> str:
        """The rows without the title. The form "html" escapes every cell."""
        texts = [[_text(name, row.get(name)) for name in self.columns] for row in self.rows]
        return str(tabulate(texts, self.columns, tablefmt=form, disable_numparse=True))

    def __repr__(self) -> str:
        return f"{self.title}\n\n{self.grid()}"

    def _repr_html_(self) -> str:
        return paragraph(self.title, "h4") + self.grid("html")


def described(setting: Row) -> str:
    return ", ".join(f"{name.lower()} {_text(name, cell)}" for name, cell in setting.items())


def paragraph(text: str, tag: str = "p") -> str:
    return f'<{tag} dir="auto">{escape(text)}</{tag}>'


def plot(tables: Sequence[Table]) -> Any:
    from matplotlib import pyplot
    from matplotlib.text import Text

    heights = [4 if table.over else 1.2 + 0.25 * len(table.rows) for table in tables]
    figure, axes = pyplot.subplots(
        len(tables), figsize=(8, sum(heights)), height_ratios=heights, squeeze=False, layout="constrained"
    )
    for table, (each,) in zip(tables, axes, strict=True):
        table.draw(each)
    # Otherwise a user's text between dollar signs is read as a formula.
    for text in figure.findobj(Text):
        text.set_parse_math(False)
    # A notebook shows the figure that is returned; left open, it would show it twice.
    pyplot.close(figure)
    return figure


def _flat(row: Row) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, cell in row.items():
        flat[name] = cell.value if isinstance(cell, Estimate) else cell
        if isinstance(cell, Estimate):
            flat |= {f"{name} {end}": getattr(cell, end) for end in _ENDS}
    return flat


def _text(column: str, cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int):
        return f"{cell:,}"
    if isinstance(cell, float):
        return (
            f"{cell:.3f}"
            if column.split()[-1] == "p"
            else f"{cell:.3g}"
            if abs(cell) < 10
            else f"{cell:,.1f}"
        )
    return "" if cell is None else " ".join(str(cell).split())
