"""The loop for a corpus beyond one machine: Ray's workers translate, and this process files."""

from collections.abc import Iterator
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

from prefect import flow, get_run_logger

from ..core.errors import InputError, ModelError
from ..core.privacy import without_text
from ..core.translations import Translation
from ..sdk.project import Project
from ..sdk.translating import TranslationRun
from .lifelong import Loop, LoopSummary
from .steps import discreet


def check_scale_out(workers: int) -> None:
    if workers < 1:
        raise InputError(f"The number of workers must be 1 or more, not {workers}.")
    if not (find_spec("ray") and find_spec("prefect_ray")):
        raise InputError("Workers need Ray; run `pip install '.[ray]'` in Everglot's folder.")


@flow(name="everglot-scale-out", persist_result=False)
@discreet
def scale_out_flow(
    project: Path,
    input_file: Path,
    output_file: Path,
    workers: int,
    ray_address: str | None = None,
    method: str = "best",
    reverse: bool = False,
    paragraphs: bool = False,
) -> LoopSummary:
    """Translate a file on Ray against one snapshot of the project, then optimize if due."""
    check_scale_out(workers)
    from .cluster import connected
    from .shards import Shards

    def shard_by_shard(run: TranslationRun) -> Iterator[Translation]:
        stack.enter_context(connected(ray_address, workers))
        return iter(stack.enter_context(Shards(opened.workspace, run, reverse, workers)))

    with Project(project) as opened:
        loop = Loop(opened, method, reverse)
        with ExitStack() as stack:
            loop.translate(input_file, output_file, paragraphs, shard_by_shard)
        try:
            loop.optimize_if_due()
        except ModelError as error:  # Perhaps only the workers have the key.
            loop.summary.improvements.append(f"Not optimized. {without_text(error)}")
    get_run_logger().info("%s", loop.summary)
    return loop.summary
