"""A run over the inbox as a flow, which leaves its summary in Prefect's UI."""

import re
import socket
from datetime import UTC, datetime
from pathlib import Path

from prefect import flow, get_client, get_run_logger, runtime
from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.filters import FlowRunFilter
from prefect.states import Cancelled

from ..core.budget import Budget
from ..core.segments import fingerprint
from ..sdk.inbox import run_inbox
from ..sdk.inbox_summary import InboxSummary
from ..sdk.project import Project
from .steps import discreet, step


def name_of(folder: Path) -> str:
    """It tells a project from every other that shares the server."""
    words = re.findall("[a-z0-9]+", folder.name.lower())
    return "-".join([*words[:5], fingerprint(socket.gethostname(), str(folder))[:8]])


@flow(name="everglot-inbox", persist_result=False, log_prints=False)
@discreet
def inbox_flow(
    project: Path,
    method: str = "best",
    reverse: bool = False,
    calls: int | None = None,
    tokens: int | None = None,
    cost: float | None = None,
) -> InboxSummary:
    """Take in corrections, translate the inbox's new files into the outbox, and improve when due."""
    _drop_missed_runs()
    with Project(project) as opened:
        summary = run_inbox(opened, method, reverse, Budget(calls, tokens, cost), step)
    create_markdown_artifact(summary.markdown(), name_of(opened.folder), summary.headline)
    get_run_logger().info("%s", summary)
    if summary.fault:
        raise summary.fault
    return summary


def _drop_missed_runs() -> None:
    """This run does the work of all whose time has passed."""
    if not runtime.deployment.id:
        return
    missed = FlowRunFilter.model_validate(
        {
            "deployment_id": {"any_": [runtime.deployment.id]},
            "state": {"type": {"any_": ["SCHEDULED"]}},
            "expected_start_time": {"before_": datetime.now(UTC)},
        }
    )
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=missed):
            if run.auto_scheduled:
                client.set_flow_run_state(run.id, Cancelled(message="Another run does its work."), force=True)
