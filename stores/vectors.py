"""The vector index: ChromaDB, kept up with the record."""

import json
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.pairs import Side
from ..core.progress import batches
from ..core.segments import fingerprint
from .pair_table import Mark, PairTable

Vectors = NDArray[np.float32]
_BATCH = 512
# One thread builds the same graph every time, and a wide search makes it all but exact.
_CONFIGURATION = {"hnsw": {"space": "cosine", "ef_search": 200, "num_threads": 1}}

_lock = threading.RLock()
_clients: dict[Path, tuple[Any, str]] = {}
"""Chroma shares one engine per folder within a process, so the client and its last stamp are shared."""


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
        self._state_file = self._folder / "everglot.json"
        self._file_lock = FileLock(folder / "chroma.lock")
        self._pairs = pairs
        self._embedder = embedder
        self._url = url

    def nearest(
        self, queries: Vectors, side: Side, trusted: bool, count: int
    ) -> list[list[tuple[float, int]]]:
        """For each query, the cosine distances and ids of the nearest pairs."""
        with self._client() as client:
            collection = self._caught_up(client, side, trusted)
            found = collection.query(query_embeddings=queries, n_results=count, include=["distances"])
        return [
            sorted(zip(distances, map(int, ids), strict=True))
            for distances, ids in zip(found["distances"], found["ids"], strict=True)
        ]

    def catch_up(self, side: Side) -> None:
        with self._client() as client:
            self._caught_up(client, side, trusted=True)

    def clear(self) -> None:
        with _lock, self._file_lock:
            if self._url:
                with self._client() as client:
                    for name in {each.name for each in client.list_collections()} & set(
                        self._collection_names()
                    ):
                        client.delete_collection(name)
            self.close()
            shutil.rmtree(self._folder, ignore_errors=True)

    def copy_to(self, folder: Path) -> None:
        with _lock, self._file_lock:
            if self._folder.exists() and not self._url:
                shutil.copytree(self._folder, folder / self._folder.name)

    def close(self) -> None:
        with _lock:
            if known := _clients.pop(self._folder, None):
                known[0].close()

    def _caught_up(self, client: Any, side: Side, trusted: bool) -> Any:
        state = self._state()
        key = fingerprint(self._embedder, self._url, side.value, trusted)
        name, count, *mark = state.get(key) or ("", 0, *Mark())
        collection: Any = name and client.get_or_create_collection(
            name, configuration=_CONFIGURATION, embedding_function=None
        )
        if not name or collection.count() < count or not self._pairs.has_passed(Mark(*mark)):
            name, mark = f"everglot-{uuid4().hex}", list(Mark())
            collection = client.create_collection(name, configuration=_CONFIGURATION, embedding_function=None)
            self._save(state | {key: (name, 0, *mark)})
        changes = self._pairs.changes(Mark(*mark))
        if changes.mark == Mark(*mark):
            return collection
        # Chroma opens afresh in other processes even if this one is killed half way.
        self._save(self._state())
        fresh = [pair for pair in changes.added if pair.origin.trusted == trusted]
        for part in batches("Embedding", len(fresh), _BATCH):
            batch = {str(pair.id): getattr(pair, side) for pair in fresh[part]}
            for done in collection.get(list(batch), include=[])["ids"]:
                del batch[done]
            if batch:
                collection.add(list(batch), self.embed(list(batch.values())))
        self._save(state | {key: (name, collection.count(), *changes.mark)})
        return collection

    @contextmanager
    def _client(self) -> Iterator[Any]:
        """Sole use of the index. A client misses what other processes wrote, so then it is reopened."""
        with _lock, self._file_lock:
            if self._folder in _clients and _clients[self._folder][1] != self._state().get("stamp"):
                self.close()
            if self._folder not in _clients:
                self._folder.mkdir(exist_ok=True)
                _clients[self._folder] = (self._connect(), self._state().get("stamp", ""))
            yield _clients[self._folder][0]

    def _connect(self) -> Any:
        import chromadb

        settings = chromadb.Settings(anonymized_telemetry=False, _env_file=None)
        if not self._url:
            return chromadb.PersistentClient(self._folder, settings)
        address = urlsplit(self._url)
        secure = address.scheme == "https"
        try:
            return chromadb.HttpClient(
                str(address.hostname), address.port or (443 if secure else 80), secure, settings=settings
            )
        except ValueError:
            raise InputError(f"No Chroma server answers at {self._url}; check `chroma_url`.") from None

    def _collection_names(self) -> list[str]:
        return [entry[0] for key, entry in self._state().items() if key != "stamp"]

    def _state(self) -> dict[str, Any]:
        return dict(json.loads(self._state_file.read_text())) if self._state_file.exists() else {}

    def _save(self, state: dict[str, Any]) -> None:
        stamp = uuid4().hex
        partial = self._state_file.with_suffix(".partial")
        partial.write_text(json.dumps(state | {"stamp": stamp}))
        partial.replace(self._state_file)
        _clients[self._folder] = (_clients[self._folder][0], stamp)
