"""Ollama's import recognises only a few tokenizers. With the rest, a model misreads spaces and doubles them in code."""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from ...core.errors import SaysoError

SETTING = "tokenizer.ggml.pre"
# llama.cpp names each way of splitting after one model that has it.
_NAMES: dict[tuple[str, ...], str] = {("ByteLevel",): "gpt-2", ("Digits", "ByteLevel"): "refact"}


def splitting_of(folder: Path) -> str | None:
    """The name for how a downloaded model splits words, if it is one that the import loses."""
    file = folder / "tokenizer.json"
    whole: dict[str, Any] = (json.loads(file.read_bytes()).get("pre_tokenizer") if file.exists() else None) or {}
    return _NAMES.get(tuple(str(step.get("type")) for step in whole.get("pretokenizers", [whole])))


async def copy_with_splitting(weights: Path, copy: Path, splitting: str) -> None:
    command = ["-P", "-m", "gguf.scripts.gguf_new_metadata", "--force", "--pre-tokenizer", splitting, weights, copy]
    quiet = asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(sys.executable, *command, stdin=quiet, stdout=quiet, stderr=quiet)
    try:
        if await process.wait():
            raise SaysoError("Could not finish the model's import.", "Check your free disk space, and try again.")
    finally:
        if process.returncode is None:
            process.kill()
