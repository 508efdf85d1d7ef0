"""Chroma, which holds ids and vectors and never any text. Only the helper imports this."""

import shutil
from pathlib import Path
from typing import Any

import chromadb
from chromadb.config import Settings

from .wire import Vectors

# Denser than Chroma's default, which can lose a lone fact among many texts that are nearly the same.
_GRAPH: Any = {"space": "cosine", "max_neighbors": 32, "ef_construction": 200, "ef_search": 200}


class Chroma:
    def __init__(self, folder: Path, server: str, name: str) -> None:
        self._name = name
        self._folder = None if server else folder
        # A damaged index can crash the process, so one that was not closed properly is never opened again.
        self._in_use = folder / "in-use"
        settings = Settings(anonymized_telemetry=False)
        if server:
            address = server if "://" in server else f"http://{server}"
            self._client = chromadb.HttpClient(address, ssl=address.startswith("https:"), settings=settings)
        else:
            if self._in_use.exists() or not (folder / name).exists():
                shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(mode=0o700, exist_ok=True)
            self._in_use.touch()
            (folder / name).touch()
            self._client = chromadb.PersistentClient(folder, settings)
        self._collection = self._open_collection()

    def is_deleted(self) -> bool:
        return self._folder is not None and not (self._folder / "chroma.sqlite3").exists()

    def count(self) -> int:
        return self._collection.count()

    def put(self, ids: list[int], vectors: Vectors) -> None:
        self._collection.upsert([str(id) for id in ids], vectors)

    def remove(self, ids: list[int]) -> None:
        self._collection.delete([str(id) for id in ids])

    def nearest(self, vector: Vectors, count: int) -> list[int]:
        return [int(id) for id in self._collection.query(vector, n_results=count, include=[])["ids"][0]]

    def clear(self) -> None:
        self._client.delete_collection(self._name)
        self._collection = self._open_collection()

    def close(self, *, sound: bool) -> None:
        self._client.close()  # pyright: ignore[reportAttributeAccessIssue, reportUnknownMemberType]
        if sound:
            self._in_use.unlink(missing_ok=True)

    def _open_collection(self) -> chromadb.Collection:
        return self._client.get_or_create_collection(
            self._name, configuration={"hnsw": _GRAPH}, embedding_function=None
        )
