"""Commands that run as Prefect flows."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..core.budget import Budget
from ..core.errors import InputError
from ..sdk.project import Project
from .options import HERE, SOME_FAILED, Folder, MethodName, Reverse


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    """SIGTERM acts as Ctrl-C does, so that the servers that were started are stopped."""
    before = {
        each: signal.signal(each, signal.default_int_handler) for each in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


@_stopping_tidily()
def loop(
    file: Annotated[Path, Argument(help="Any file that `translate` takes.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT", help="The file to write.")],
    project: Folder = HERE,
    method: MethodName = "best",
    reverse: Reverse = False,
    paragraphs: Annotated[bool, Option("--paragraphs", help="The text is wrapped into paragraphs.")] = False,
    workers: Annotated[int | None, Option(metavar="N", help="Translate on N Ray workers.")] = None,
    ray_address: Annotated[
        str | None, Option(metavar="ADDRESS", help="Their cluster; by default RAY_ADDRESS, or a local one.")
    ] = None,
) -> None:
    """Translate, judge, file and optimize when due, as a Prefect flow."""
    from ..formats.documents import check_output
    from ..sdk.files import open_file

    # Bad input is refused here, before a Prefect server is started for it.
    if ray_address and workers is None:
        raise InputError("--ray-address needs --workers, the number of shards to translate at once.")
    if output.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"Cannot write {output}; name a file in a folder that exists.")
    check_output(file, output)
    with Project(project) as opened:
        open_file(opened.workspace, file, method=method, reverse=reverse, paragraphs=paragraphs)
        if workers is None:  # Workers have keys of their own.
            opened.check(method, reverse=reverse)
    from ..flows import lifelong_flow, scale_out_flow
    from ..flows.local_server import any_server
    from ..flows.scale_out import check_scale_out

    paths = opened.folder, file.resolve(), output.resolve()
    if workers is not None:
        check_scale_out(workers)
    with any_server():
        if workers is None:
            summary = lifelong_flow(*paths, method, reverse, paragraphs)
        else:
            summary = scale_out_flow(*paths, workers, ray_address, method, reverse, paragraphs)
    print(summary)
    if summary.failed:
        raise Exit(SOME_FAILED)


@_stopping_tidily()
def schedule(
    project: Folder = HERE,
    cron: Annotated[str | None, Option(metavar="LINE", help="When to run: '0 * * * *' is hourly.")] = None,
    once: Annotated[bool, Option("--once", help="Make one run now, and end.")] = False,
    method: MethodName = "best",
    reverse: Reverse = False,
    calls: Annotated[int | None, Option(metavar="N", help="The most model calls in a run.")] = None,
    tokens: Annotated[int | None, Option(metavar="N", help="The most tokens in a run.")] = None,
    cost: Annotated[float | None, Option(metavar="USD", help="The most that a run may cost.")] = None,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="Of the local Prefect server; 0 is any free one.")
    ] = 0,
) -> None:
    """Translate inbox/ into outbox/, take in corrections and improve, on a schedule."""
    from ..sdk.inbox import make_folders, refuse_lasting_faults

    if once == (cron is not None):
        raise InputError("Give either --cron, such as --cron '0 * * * *' for every hour, or --once.")
    with Project(project) as opened:
        refuse_lasting_faults(opened, method, reverse, Budget(calls, tokens, cost))
        folder, home = opened.folder, opened.workspace.derived / "prefect"
    if not os.environ.get("PREFECT_API_URL"):
        os.environ.pop("PREFECT_API_URL", None)
        # Prefect makes its home, and reads the profiles there, as it is imported.
        os.environ.setdefault("PREFECT_HOME", str(home))
    from ..flows import inbox_flow
    from ..flows.schedule import checked_schedule, prefect_server, serve

    times = None if cron is None else checked_schedule(cron)
    options = {"method": method, "reverse": reverse, "calls": calls, "tokens": tokens, "cost": cost}
    with prefect_server(home, port) as may_answer:
        make_folders(folder)
        if times:
            serve(folder, times, {"project": str(folder), **options}, may_answer)
            return
        summary = inbox_flow(folder, method, reverse, calls, tokens, cost)
    print(summary)
    if not summary.is_clean:
        raise Exit(SOME_FAILED)
