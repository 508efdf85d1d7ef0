"""The sentence-transformers model. Only the helper imports this.

Importing that library takes most of a start, so the first start saves a trace of the model that torch alone can run.
"""

import gc
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
from filelock import FileLock

from ..core import folders
from .wire import Marked, Vectors

# As in sentence-transformers.
_BATCH = 32
# A trace is kept only if it embeds these as the library does: alone, padded, and cut short.
_PROBES = (["Warming up."], [" Two  Spaces\n", "我的牙医是王医生。", "a long one " * 300])


class Embedder:
    def __init__(self, network: Any, tokenizer_json: bytes) -> None:
        from tokenizers import Tokenizer

        self._network = network
        self._tokenizer: Any = Tokenizer.from_buffer(tokenizer_json)  # pyright: ignore

    def __call__(self, texts: list[str]) -> Vectors:
        return np.stack([sentence for sentence, _, _ in self._run(texts)])

    def words(self, marked: list[Marked]) -> list[Vectors]:
        """For each text, its own vector and then one for each span."""
        found: list[Vectors] = []
        for (_, spans), (sentence, pieces, places) in zip(marked, self._run([text for text, _ in marked]), strict=True):
            bounds = np.array(spans, int).reshape(-1, 2)
            words = ((places[:, 0] < bounds[:, 1:]) & (places[:, 1] > bounds[:, :1])) @ pieces
            found.append(np.vstack([sentence, words / np.linalg.norm(words, axis=1, keepdims=True).clip(1e-6)]))
        return found

    def _run(self, texts: list[str]) -> Iterator[tuple[Vectors, Vectors, Any]]:
        """Each text's vector, and the vectors and places of its pieces."""
        import torch

        for at in range(0, len(texts), _BATCH):
            rows = self._tokenizer.encode_batch(texts[at : at + _BATCH])
            ids, mask = torch.tensor([row.ids for row in rows]), torch.tensor([row.attention_mask for row in rows])
            # Optimizing would stall the first few requests, and gains nothing here.
            with torch.no_grad(), cast(Any, torch.jit).optimized_execution(False):
                sentences, pieces = self._network(ids, mask)
            yield from zip(sentences.numpy(), pieces.numpy(), (np.array(row.offsets) for row in rows), strict=True)


def load(folder: str) -> Embedder:
    # These imports make millions of objects and no garbage, so collecting during them only wastes time.
    gc.disable()
    import torch

    # Threads that wait for each other make a request fifty times slower when the language model has the cores.
    torch.set_num_threads(1)
    file = folders.cache() / f"embedder-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.trace"
    newest = max((path.stat().st_mtime_ns for path in Path(folder).rglob("*")), default=0)
    stamp = f"{torch.__version__} {newest}".encode()
    embedder = _from_trace(file, stamp) or _from_library(folder, file, stamp)
    gc.freeze()
    gc.enable()
    return embedder


def _from_trace(file: Path, stamp: bytes) -> Embedder | None:
    import torch

    extras = {"stamp": b"", "tokenizer": b""}
    # One that is missing or damaged is made again.
    with suppress(Exception):
        network = cast(Any, torch.jit).load(file, _extra_files=extras)
        if extras["stamp"] == stamp:
            embedder = Embedder(network, extras["tokenizer"])
            embedder(_PROBES[0])
            return embedder


def _from_library(folder: str, file: Path, stamp: bytes) -> Embedder:
    import torch
    from sentence_transformers import SentenceTransformer

    model: Any = SentenceTransformer(folder, device="cpu", local_files_only=True)
    # Eight-bit weights more than halve the time. Not every build of torch has them.
    with suppress(ImportError, RuntimeError):
        from torch.ao import quantization

        layers = {torch.nn.Linear: quantization.qconfig.per_channel_dynamic_qconfig}
        quantization.quantize_dynamic(model, layers, inplace=True)  # pyright: ignore

    class Network(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: Any, mask: Any) -> Any:
            output = self.model({"input_ids": ids, "attention_mask": mask})
            return torch.nn.functional.normalize(output["sentence_embedding"]), output["token_embeddings"]

    # Tokenizing leaves its padding and truncation set in the tokenizer that is saved.
    example = model.preprocess(["One.", "A longer one."])
    network, tokenizer = Network().eval(), model.tokenizer.backend_tokenizer.to_str().encode()
    embedder = Embedder(network, tokenizer)
    # Not every model can be traced, and the disk may be full. Then every start takes this way.
    with suppress(Exception), FileLock(file.with_suffix(".lock"), timeout=0), torch.no_grad():
        trace = cast(Any, torch.jit).trace(
            network, (example["input_ids"], example["attention_mask"]), check_trace=False
        )
        traced = Embedder(trace, tokenizer)
        if all(np.abs(traced(texts) - embedder(texts)).max() < 0.01 for texts in _PROBES):
            _save(trace, file, {"stamp": stamp, "tokenizer": tokenizer})
    return embedder


def _save(trace: Any, file: Path, extras: dict[str, bytes]) -> None:
    draft = file.with_suffix(".draft")
    try:
        trace.save(str(draft), _extra_files=extras)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
