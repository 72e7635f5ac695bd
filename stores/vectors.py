"""The vector index: ChromaDB, kept up with the record, and rebuilt from it when damaged."""

import shutil
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from uuid import uuid4

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.pairs import Side
from ..core.progress import batches, tell
from ..core.segments import fingerprint
from .database import disk_failure
from .pair_table import Mark, PairTable
from .vector_state import Progress, VectorState

T = TypeVar("T")
Vectors = NDArray[np.float32]
_BATCH = 512
# One thread builds the same graph every time, and a wide search makes it all but exact.
_CONFIGURATION = {"hnsw": {"space": "cosine", "ef_search": 200, "num_threads": 1}}

_lock = threading.RLock()
_clients: dict[Path, tuple[Any, str]] = {}
"""Chroma shares one engine per folder within a process, so the client and its last stamp are shared."""


class _ChromaFailure(Exception):
    pass


class VectorIndex:
    """One collection per embedder, side and trust, filled when first searched.

    Rows are never deleted, since deletes leave live rows unsearchable in Chroma; callers skip retired ids.
    """

    def __init__(
        self,
        folder: Path,
        pairs: PairTable,
        embedder: str,
        embed: Callable[[Sequence[str]], Vectors],
        url: str | None,
    ) -> None:
        self.embed = embed
        self._folder = folder / "chroma"
        self._file_lock = FileLock(folder / "chroma.lock")
        self._pairs = pairs
        self._embedder = embedder
        self._url = url

    def nearest(
        self, queries: Vectors, side: Side, trusted: bool, count: int
    ) -> list[list[tuple[float, int]]]:
        """For each query, the cosine distances and ids of the nearest pairs."""

        def search(client: Any, state: VectorState) -> Any:
            collection = self._caught_up(client, state, side, trusted)
            return _chroma(collection.query, query_embeddings=queries, n_results=count, include=["distances"])

        found = self._use(search)
        return [
            sorted(zip(distances, map(int, ids), strict=True))
            for distances, ids in zip(found["distances"], found["ids"], strict=True)
        ]

    def catch_up(self, side: Side) -> None:
        self._use(lambda client, state: self._caught_up(client, state, side, trusted=True))

    def clear(self) -> None:
        def drop(client: Any, state: VectorState) -> None:
            own = {each.collection for each in state.progress.values()}
            for name in own & {each.name for each in _chroma(client.list_collections)}:
                _chroma(client.delete_collection, name)

        with _lock, self._file_lock:
            if self._url:
                self._use(drop)
            self._discard()

    def copy_to(self, folder: Path) -> None:
        with _lock, self._file_lock:
            if self._folder.exists():
                shutil.copytree(self._folder, folder / self._folder.name)

    def close(self) -> None:
        with _lock:
            if known := _clients.pop(self._folder, None):
                known[0].close()

    def _caught_up(self, client: Any, state: VectorState, side: Side, trusted: bool) -> Any:
        key = fingerprint(self._embedder, self._url, side.value, trusted)
        progress = state.progress.get(key)
        if not progress or not self._pairs.has_passed(Mark(*progress.mark)):
            progress = state.progress[key] = Progress(collection=f"everglot-{uuid4().hex}")
        create = client.get_or_create_collection
        collection = _chroma(
            create, progress.collection, configuration=_CONFIGURATION, embedding_function=None
        )
        if _chroma(collection.count) < progress.count:
            progress.mark = Mark()
        fresh, _, mark = self._pairs.changes(Mark(*progress.mark), trusted)
        if mark == progress.mark:
            return collection
        # Chroma opens afresh in other processes even if this one is killed half way.
        self._save(state, has_written=True)
        for part in batches("Embedding", len(fresh), _BATCH):
            batch = {str(pair.id): getattr(pair, side) for pair in fresh[part]}
            for done in _chroma(collection.get, list(batch), include=[])["ids"]:
                del batch[done]
            if batch:
                _chroma(collection.add, list(batch), self.embed(list(batch.values())))
            self._save(state)
        progress.count, progress.mark = _chroma(collection.count), mark
        self._save(state, has_written=True)
        return collection

    def _use(self, work: Callable[[Any, VectorState], T]) -> T:
        """Sole use of the index. An embedded one that fails is built again, once."""
        with _lock, self._file_lock:
            for is_rebuilt in (False, True):
                try:
                    state = self._opened()
                    result = work(_clients[self._folder][0], state)
                    self._save(state)
                    return result
                except _ChromaFailure as failure:
                    self.close()
                    cause = str(failure)
                if self._url:
                    raise InputError(
                        f"The Chroma server at {self._url} failed ({cause}); check `chroma_url`."
                    )
                if is_rebuilt or "disk is full" in cause or "No space left" in cause:
                    break
                tell("The vector index is damaged; building it again.")
                self._discard()
        raise disk_failure(self._folder, cause)

    def _opened(self) -> VectorState:
        """A client misses what other processes wrote, so then it is opened again."""
        state = VectorState.read(self._folder)
        if state is None:
            self._discard()
            self._folder.mkdir(exist_ok=True)
            state = VectorState()
        if self._folder in _clients and _clients[self._folder][1] != state.stamp:
            self.close()
        if self._folder not in _clients:
            _clients[self._folder] = self._connect(), state.stamp
        return state

    def _connect(self) -> Any:
        import chromadb

        settings = chromadb.Settings(anonymized_telemetry=False, _env_file=None)
        if not self._url:
            # An engine that once failed to start stays in Chroma's cache, and would fail every later client.
            chromadb.api.client.SharedSystemClient._identifier_to_system.pop(str(self._folder), None)
            return _chroma(chromadb.PersistentClient, self._folder, settings)
        address = urlsplit(self._url)
        secure = address.scheme == "https"
        port = address.port or (443 if secure else 80)
        return _chroma(chromadb.HttpClient, str(address.hostname), port, secure, settings=settings)

    def _save(self, state: VectorState, *, has_written: bool = False) -> None:
        state.save(self._folder, has_written=has_written)
        _clients[self._folder] = _clients[self._folder][0], state.stamp

    def _discard(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def _chroma(call: Callable[..., Any], *arguments: object, **options: object) -> Any:
    """Chroma fails with errors of every kind, among them a Rust panic, which is no Exception."""
    try:
        return call(*arguments, **options)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise _ChromaFailure(str(error).partition("\n")[0].rstrip(".")) from None
