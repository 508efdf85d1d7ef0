"""The sentence-transformers model. Only the helper imports this."""

import gc

import numpy as np

from .indexer import Encode
from .wire import Vectors


def load(folder: str) -> Encode:
    # These imports make millions of objects and no garbage, so collecting during them only wastes time.
    gc.disable()
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(folder, device="cpu", local_files_only=True)
    gc.freeze()
    gc.enable()

    def encode(texts: list[str]) -> Vectors:
        vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)  # pyright: ignore[reportUnknownMemberType]
        return np.asarray(vectors, np.float32)

    encode(["Warming up."])
    return encode
