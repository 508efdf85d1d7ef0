"""What Sayso and the memory helper agree on: one JSON line each way, on a connection of its own."""

import base64
import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core import folders

Vectors = NDArray[np.float32]
# A text, and where each of its words starts and ends.
Marked = tuple[str, list[tuple[int, int]]]
LONGEST_LINE = 16_000_000
# The model reads only the start of a text, but its tokenizer would read it all.
LONGEST_TEXT = 2000


class Setup(NamedTuple):
    """What a helper is started with. It serves only clients that want the same."""

    database: str
    model: str
    model_folder: str
    chroma_server: str


def socket_path(database: str) -> Path:
    digest = hashlib.sha256(os.fsencode(os.path.realpath(database))).hexdigest()
    return folders.sockets() / f"memory-{digest[:16]}.sock"


def line(**fields: Any) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def pack(vectors: Vectors) -> list[str]:
    return [base64.b64encode(vector.tobytes()).decode() for vector in vectors]


def unpack(packed: list[str]) -> Vectors:
    return np.stack([np.frombuffer(base64.b64decode(vector), np.float32) for vector in packed])
