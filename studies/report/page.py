"""The page: what goes on it. It is made from the record alone, with no model."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...core.phrasing import counted, spending
from ...formats.text import FilePath, written_whole
from ...sdk.improving import LEARNERS
from ...sdk.project import Project
from ...stores.runs import PastRun

_BAD_CASES_SHOWN = 200


def report(project: Project, file: FilePath | None = None) -> Path:
    """Write a self-contained page, by default report.html in the project, and give its path."""
    import jinja2

    from . import charts

    path = Path(file).expanduser() if file else project.folder / "report.html"
    runs = project.workspace.record.runs.past()
    directions = [False, True] if any(run.reverse for run in runs) else [False]
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    with written_whole(path) as page:
        values = {
            "status": project.status(),
            "languages": project.workspace.languages,
            "written": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
            "cost_chart": charts.cost(runs),
            "directions": [_direction(project, reverse, runs) for reverse in directions],
        }
        page.write(pages.get_template("page.html").render(values, counted=counted, spending=spending))
    return path


def _direction(project: Project, reverse: bool, all_runs: Sequence[PastRun]) -> dict[str, Any]:
    from . import charts
    from .gates import distributions

    workspace = project.workspace
    bad_cases = workspace.record.history.bad_cases(reverse)
    histories = {method: project.history(method, reverse=reverse) for method in LEARNERS}
    runs = [run for run in all_runs if run.reverse == reverse]
    return {
        "languages": workspace.languages.turned(reverse),
        "instruction": project.status(reverse=reverse).recipe.instruction,
        "quality_chart": charts.quality(runs, [each for past in histories.values() for each in past]),
        "gates_chart": charts.histograms(distributions(workspace, reverse)),
        "histories": {method: past for method, past in histories.items() if past},
        "reasons": Counter(reason for case in bad_cases for reason in case.reasons).most_common(),
        "bad_case_count": len(bad_cases),
        "bad_cases": bad_cases[::-1][:_BAD_CASES_SHOWN],
    }
