"""The page's charts, as data addresses of SVG images. None holds any of the users' text."""

import base64
import io
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.figure import Figure

from ...core.proposals import Proposal
from ...stores.runs import PastRun
from .gates import Distribution

_BINS = 30
_GREY = "#777"


def quality(runs: Sequence[PastRun], proposals: Sequence[Proposal]) -> str | None:
    judged = [run for run in runs if run.mean_score is not None and run.kind == "translate"]
    if not judged:
        return None
    figure, (scores, doubts) = _panels(["The judge's mean score", "Doubtful translations, %"], over_time=True)
    for method in dict.fromkeys(run.method for run in judged):
        own = [run for run in judged if run.method == method]
        scores.plot(_times(own), [run.mean_score for run in own], ".-", label=method)
        doubts.plot(_times(own), [100 * run.doubtful / run.translations for run in own], ".-")
    for time in _times([each for each in proposals if each.version]):
        for axes in (scores, doubts):
            axes.axvline(time, color=_GREY, linestyle=":")
    scores.set_ylim(-0.03, 1.03)
    scores.legend()
    return _address(figure)


def cost(runs: Sequence[PastRun]) -> str | None:
    paid = [run for run in runs if run.usage.calls]
    if not paid:
        return None
    money = (
        {"cost": "US dollars so far"} if any(run.usage.cost for run in paid) else {"calls": "Calls so far"}
    )
    measures = {"tokens": "Tokens so far"} | money
    figure, panels = _panels(list(measures.values()), over_time=True)
    for axes, measure in zip(panels, measures, strict=True):
        for kind in dict.fromkeys(run.kind for run in paid):
            spent = [getattr(run.usage, measure) * (run.kind == kind) for run in paid]
            axes.plot(_times(paid), np.cumsum(spent), ".-", drawstyle="steps-post", label=kind)
        axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
    panels[0].legend()
    return _address(figure)


def histograms(distributions: Sequence[Distribution]) -> str | None:
    if not distributions:
        return None
    figure, panels = _panels([each.title for each in distributions])
    for axes, each in zip(panels, distributions, strict=True):
        # One wild output must not squeeze all the others into one bar; it is counted in the last one.
        ends = [*np.percentile([*each.trusted, *each.translations], [1, 99]), *each.bounds]
        edges = np.histogram_bin_edges(ends, _BINS)
        for colour, name, values in (
            ("C0", "trusted pairs", each.trusted),
            ("C1", "translations", each.translations),
        ):
            if values:
                shown, label = np.clip(values, edges[0], edges[-1]), f"{name} ({len(values):,})"
                axes.hist(shown, edges, density=True, alpha=0.55, color=colour, label=label)
        for bound in each.bounds:
            axes.axvline(bound, color=_GREY, linestyle="--")
        axes.set_yticks([])
        axes.margins(y=0.35)
        axes.legend(fontsize="small", loc="upper right")
    return _address(figure)


def _panels(titles: Sequence[str], over_time: bool = False) -> tuple[Any, list[Any]]:
    figure = Figure(figsize=(10, 3), layout="constrained")
    (panels,) = figure.subplots(1, len(titles), squeeze=False)
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
        if over_time:
            axes.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=2, maxticks=7))
            axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    return figure, list(panels)


def _times(events: Sequence[PastRun] | Sequence[Proposal]) -> list[datetime]:
    return [datetime.fromisoformat(each.created) for each in events]


def _address(figure: Any) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
