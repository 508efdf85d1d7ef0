"""The sentence-transformers model. Only the helper imports this."""

import gc
from contextlib import suppress

import numpy as np

from .indexer import Encode
from .wire import Vectors


def load(folder: str) -> Encode:
    # These imports make millions of objects and no garbage, so collecting during them only wastes time.
    gc.disable()
    import torch
    from sentence_transformers import SentenceTransformer

    # Threads that wait for each other make a request fifty times slower when the language model has the cores.
    torch.set_num_threads(1)
    model = SentenceTransformer(folder, device="cpu", local_files_only=True)
    # Eight-bit weights more than halve the time. Not every build of torch has them.
    with suppress(ImportError, RuntimeError):
        from torch.ao import quantization

        layers = {torch.nn.Linear: quantization.qconfig.per_channel_dynamic_qconfig}
        quantization.quantize_dynamic(model, layers, inplace=True)  # pyright: ignore
    gc.freeze()
    gc.enable()

    def encode(texts: list[str]) -> Vectors:
        vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False)  # pyright: ignore[reportUnknownMemberType]
        return np.asarray(vectors, np.float32)

    encode(["Warming up."])
    return encode
