"""The cold start as a flow."""

from pathlib import Path

from prefect import flow, get_run_logger

from ..sdk.cold_start import Bootstrapped
from ..sdk.project import Project
from .steps import discreet


@flow(name="everglot-bootstrap", persist_result=False)
@discreet
def bootstrap_flow(
    project: Path, text_file: Path, language: str, teacher: str | None = None, limit: int = 1000
) -> Bootstrapped:
    """Have a teacher model translate monolingual text into a first pool."""
    with Project(project) as opened:
        result = opened.bootstrap(text_file, language, teacher=teacher, limit=limit)
    get_run_logger().info("%s", result)
    return result
