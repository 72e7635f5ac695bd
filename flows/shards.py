"""A run's batches as tasks on Ray, with this process as the one writer."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self
from uuid import uuid4

import ray
from prefect import get_client
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect_ray import RayTaskRunner
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from ..core.recipes import Recipe
from ..core.segments import Segment
from ..core.translations import Translation
from ..sdk.snapshot import Replica, pack, remove_replicas
from ..sdk.translating import TranslationRun
from ..sdk.workspace import Workspace
from .steps import perform

# Finished shards wait in memory behind a slow one, up to this many a worker.
_SHARDS_AHEAD = 8
_CLEANING_SECONDS = 30


@dataclass(frozen=True)
class _Snapshot:
    name: str
    pieces: list[Any]
    """References into Ray's object store."""
    recipe: Recipe
    reverse: bool

    def translate(self, segments: Sequence[Segment]) -> list[Translation]:
        """Runs on a worker."""
        return Replica.of(self.name, map(ray.get, self.pieces)).translate(segments, self.recipe, self.reverse)


@dataclass
class _Shard:
    positions: range
    done: dict[int, Translation]

    @property
    def missing(self) -> list[int]:
        return [position for position in self.positions if position not in self.done]


class Shards:
    """Iterate for the translations, in order. Ray itself repeats the shard of a worker that dies."""

    def __init__(self, workspace: Workspace, run: TranslationRun, reverse: bool, workers: int) -> None:
        self._workspace, self._run, self._reverse, self._workers = workspace, run, reverse, workers
        self._name = uuid4().hex
        self._task = perform.with_options(name="translate and judge a shard")
        self._running: dict[Any, tuple[Any, _Shard]] = {}
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        # Without its address, each worker would start a temporary Prefect server of its own.
        address = str(get_client(sync_client=True).api_url)
        self._stack.enter_context(temporary_settings({PREFECT_API_URL: address}))
        self._runner: Any = self._stack.enter_context(RayTaskRunner())
        return self

    def __exit__(self, *_: object) -> None:
        with self._stack, suppress(RayError):
            for reference in self._running:
                ray.cancel(reference, force=True)
            remove = ray.remote(num_cpus=0)(remove_replicas)
            nodes = [NodeAffinitySchedulingStrategy(each["NodeID"], soft=False) for each in ray.nodes()]
            removals = [remove.options(scheduling_strategy=node).remote(self._name) for node in nodes]
            ray.wait(removals, num_returns=len(removals), timeout=_CLEANING_SECONDS)

    def __iter__(self) -> Iterator[Translation]:
        queue: deque[_Shard] = deque()
        for batch in self._run.batches():
            positions = range(len(self._run.segments))[batch]
            queue.append(_Shard(positions, self._run.finished(positions)))
            self._submit(queue[-1])
            yield from _finished(queue)
            while len(self._running) >= self._workers or len(queue) >= _SHARDS_AHEAD * self._workers:
                self._file_next()
                yield from _finished(queue)
        while queue:
            self._file_next()
            yield from _finished(queue)

    @cached_property
    def _snapshot(self) -> _Snapshot:
        recipe = self._run.recipe()
        pieces = [ray.put(piece) for piece in pack(self._workspace, recipe, self._reverse, self._workers)]
        return _Snapshot(self._name, pieces, recipe, self._reverse)

    def _submit(self, shard: _Shard) -> None:
        if segments := [self._run.segments[position] for position in shard.missing]:
            future = self._runner.submit(self._task, {"work": partial(self._snapshot.translate, segments)})
            self._running[future.wrapped_future] = future, shard

    def _file_next(self) -> None:
        """If a shard fails, the others that are under way are paid for, and so are filed first."""
        try:
            self._file_one()
        except Exception:
            for _ in range(len(self._running)):
                with suppress(Exception):
                    self._file_one()
            raise

    def _file_one(self) -> None:
        (reference,), _ = ray.wait(list(self._running))
        future, shard = self._running.pop(reference)
        try:
            fresh = dict(zip(shard.missing, future.result(), strict=True))
        except RayError as error:
            cause = str(error).strip().rpartition("\n")[2]
            raise ChildProcessError(f"Ray could not finish a shard; run again to resume. {cause}") from None
        self._run.record(fresh, charge=True)
        shard.done |= fresh


def _finished(queue: deque[_Shard]) -> Iterator[Translation]:
    while queue and not queue[0].missing:
        shard = queue.popleft()
        yield from (shard.done[position] for position in shard.positions)
