"""The sentence-transformers model. Only the helper imports this.

Importing that library takes most of a start, so the first start saves a trace of the model that torch alone can run.
"""

import gc
import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
from filelock import FileLock

from ..core import folders
from .indexer import Encode
from .wire import Vectors

# As in sentence-transformers.
_BATCH = 32
# A trace is kept only if it embeds these as the library does: alone, padded, and cut short.
_PROBES = (["Warming up."], [" Two  Spaces\n", "我的牙医是王医生。", "a long one " * 300])


def load(folder: str) -> Encode:
    # These imports make millions of objects and no garbage, so collecting during them only wastes time.
    gc.disable()
    import torch

    # Threads that wait for each other make a request fifty times slower when the language model has the cores.
    torch.set_num_threads(1)
    file = folders.cache() / f"embedder-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.pt"
    newest = max((path.stat().st_mtime_ns for path in Path(folder).rglob("*")), default=0)
    stamp = f"{torch.__version__} {newest}".encode()
    encode = _from_trace(file, stamp) or _from_library(folder, file, stamp)
    gc.freeze()
    gc.enable()
    return encode


def _from_trace(file: Path, stamp: bytes) -> Encode | None:
    import torch

    extras = {"stamp": b"", "tokenizer": b""}
    # One that is missing or damaged is made again.
    with suppress(Exception):
        network = cast(Any, torch.jit).load(file, _extra_files=extras)
        if extras["stamp"] == stamp:
            encode = _encoder(network, extras["tokenizer"])
            encode(_PROBES[0])
            return encode


def _from_library(folder: str, file: Path, stamp: bytes) -> Encode:
    import torch
    from sentence_transformers import SentenceTransformer

    model: Any = SentenceTransformer(folder, device="cpu", local_files_only=True)
    # Eight-bit weights more than halve the time. Not every build of torch has them.
    with suppress(ImportError, RuntimeError):
        from torch.ao import quantization

        layers = {torch.nn.Linear: quantization.qconfig.per_channel_dynamic_qconfig}
        quantization.quantize_dynamic(model, layers, inplace=True)  # pyright: ignore

    def encode(texts: list[str]) -> Vectors:
        return np.asarray(model.encode(texts, normalize_embeddings=True, show_progress_bar=False), np.float32)

    expected = [encode(texts) for texts in _PROBES]
    # Not every model can be traced, and the disk may be full. Then every start takes this way.
    with suppress(Exception), FileLock(file.with_suffix(".lock"), timeout=0):
        return _trace(model, expected, file, stamp) or encode
    return encode


def _trace(model: Any, expected: list[Vectors], file: Path, stamp: bytes) -> Encode | None:
    import torch

    class Network(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: Any, mask: Any) -> Any:
            vectors = self.model({"input_ids": ids, "attention_mask": mask})["sentence_embedding"]
            return torch.nn.functional.normalize(vectors)

    # Tokenizing leaves its padding and truncation set in the tokenizer that is saved.
    example = model.preprocess(["One.", "A longer one."])
    tokenizer: bytes = model.tokenizer.backend_tokenizer.to_str().encode()
    with torch.no_grad():
        inputs = example["input_ids"], example["attention_mask"]
        network = cast(Any, torch.jit).trace(Network().eval(), inputs, check_trace=False)
    encode = _encoder(network, tokenizer)
    if any(np.abs(encode(texts) - vectors).max() > 0.01 for texts, vectors in zip(_PROBES, expected, strict=True)):
        return None
    draft = file.with_suffix(".draft")
    try:
        network.save(str(draft), _extra_files={"stamp": stamp, "tokenizer": tokenizer})
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    return encode


def _encoder(network: Any, tokenizer_json: bytes) -> Encode:
    import torch
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_buffer(tokenizer_json)  # pyright: ignore

    def batch(texts: list[str]) -> Vectors:
        rows = tokenizer.encode_batch(texts)
        ids, mask = torch.tensor([row.ids for row in rows]), torch.tensor([row.attention_mask for row in rows])
        # Optimizing would stall the first few requests, and gains nothing here.
        with torch.no_grad(), cast(Any, torch.jit).optimized_execution(False):
            return network(ids, mask).numpy()

    return lambda texts: np.concatenate([batch(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])
