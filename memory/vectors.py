"""The embeddings kept in SQLite beside their memories."""

from collections.abc import Iterable

import numpy as np

from .database import IN_LIST, Database, listed
from .wire import Vectors


def save_vector(database: Database, id: int, text: str, vector: Vectors) -> None:
    """Does nothing if the memory was changed or forgotten while its text was being embedded."""
    database.rows(
        "REPLACE INTO vectors SELECT id, ? FROM memories WHERE id = ? AND text = ?",
        vector.astype("<f2").tobytes(),
        id,
        text,
    )


def load_vectors(database: Database, ids: Iterable[int]) -> tuple[list[int], Vectors]:
    """Those of the ids that have a vector, in rising order, and their vectors."""
    rows = database.rows(f"SELECT memory, vector FROM vectors WHERE memory {IN_LIST} ORDER BY memory", listed(ids))
    values = np.frombuffer(b"".join(vector for _, vector in rows), "<f2").astype(np.float32)
    return [id for id, _ in rows], values.reshape(len(rows), -1 if rows else 0)
