"""Recall@10 on long conversations: `python -m benchmarks.recall FOLDER`.

FOLDER holds NAME.memories.jsonl, as `sayso memory import` reads them, and NAME.questions.jsonl, whose lines have a
`question` and the texts that are its `evidence`. Each conversation gets a store of its own.
"""

import asyncio
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import mean

from sayso.core.settings import Settings
from sayso.memory.memory import Memory
from sayso.memory.store import read_records
from sayso.memory.words import phrase, terms

from .measuring import heading, row

METHODS = ("Chroma alone", "Keywords alone (BM25)", "Sayso")


@asynccontextmanager
async def scratch_memory():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["SAYSO_HOME"] = home
        memory = Memory(Settings(), Path(home), lambda event: None)
        try:
            yield memory
        finally:
            await memory.close()


async def measure(memories, questions):
    async with scratch_memory() as memory:
        memory.store.import_records(read_records(memories.read_bytes().splitlines()))
        await memory.helper.finish_indexing(lambda event: None)
        keywords = sqlite3.connect(memory.workspace / "memory.db")
        shares = []
        for line in questions.read_bytes().splitlines():
            asked = json.loads(line)
            question, evidence = asked["question"], set(asked["evidence"])
            nearest = await memory.helper.nearest((await memory.embed([question]))[0], 10)
            matches = keywords.execute(
                "SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rank LIMIT 10",
                [" OR ".join(map(phrase, terms(question) or [question]))],
            )
            results = memory.store.get(nearest), memory.store.get([id for (id,) in matches])
            results += (await memory.search(question, 10),)
            shares.append([len(evidence & {entry.text for entry in found}) / len(evidence) for found in results])
        keywords.close()
        return shares


def means(name, shares):
    row(name, len(shares), *(f"{mean(method):.3f}" for method in zip(*shares, strict=True)))


async def main(folder):
    heading("Conversation", "Questions", *METHODS)
    every = []
    for memories in sorted(folder.glob("*.memories.jsonl")):
        name = memories.name.removesuffix(".memories.jsonl")
        shares = await measure(memories, folder / f"{name}.questions.jsonl")
        means(name, shares)
        every += shares
    means("All", every)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not any(Path(sys.argv[1]).glob("*.memories.jsonl")):
        sys.exit(__doc__)
    asyncio.run(main(Path(sys.argv[1])))
