"""How long memory takes as it grows: `python -m benchmarks.memory [SIZE...]`.

The first 1,000 memories are embedded for real. Embedding 100,000 would take too long, so the rest have generated
texts and synthetic vectors (blends of the real ones); SQLite, Chroma and the embedding of each query are real.
"""

import asyncio
import random
import sys
import time
from datetime import datetime
from statistics import median, quantiles

import numpy as np

from sayso.core import events as e
from sayso.memory.database import Database, database_file
from sayso.memory.store import Record, Store
from sayso.memory.vectors import load_vectors, save_vector

from .measuring import duration, heading, row, timed
from .recall import scratch_memory

REAL = 1000
VERBS = ["fix", "summarize", "rename", "explain", "test", "translate", "move", "review", "draft", "delete"]
NOUNS = ["invoice", "parser", "letter", "budget", "schema", "recipe", "backup", "lecture", "contract", "garden"]
NOUNS += ["会议纪要", "年度报告", "旅行计划"]
chance = random.Random(1)


def sentence():
    # Like real words, a few of these are common and most are rare.
    topics = " ".join(
        f"topic{chr(97 + rank % 26)}{rank}" for rank in (int(20_000 ** chance.random()) for _ in range(4))
    )
    return f"{chance.choice(VERBS)} the {chance.choice(NOUNS)} about {topics} for the {chance.choice(NOUNS)}"


def said_at(number):
    """Sittings of twenty turns, an hour apart."""
    return 1.4e9 + number // 20 * 3600 + number % 20 * 30


async def seconds(work):
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


def pad(memory, start, size):
    database = Database(database_file())
    _, real = load_vectors(database, range(1, REAL + 1))
    generator = np.random.default_rng(start)
    for batch in range(start, size, 1000):
        with database.transaction():
            for number in range(batch, min(size, batch + 1000)):
                text = sentence()
                id = Store(database).add(text, "turn", said_at(number), str(memory.workspace))
                blend = real[generator.integers(REAL, size=3)].sum(axis=0)
                save_vector(database, id, text, blend / np.linalg.norm(blend))
    database.close()


async def time_recall(memory, size):
    embedding, chroma, recall = [], [], []
    for _ in range(60):
        query = sentence()
        embedding.append(await seconds(memory.embed([query])))
        recall.append(await seconds(memory.recall(query, asked=False)))
        chroma.append(await seconds(memory.helper.nearest((await memory.embed([sentence()]))[0], 10)))
    for name, times in (("Embed the request", embedding), ("Recall", recall), ("Chroma's ten nearest alone", chroma)):
        row(f"{name}, {size:,} memories", f"{duration(median(times))} ({duration(quantiles(times, n=20)[-1])})")


def time_conversation(memory):
    events = [e.Text(delta=sentence()), e.TurnEnded(status="done")]
    start = time.perf_counter()
    for _ in range(2000):
        for event in (e.TurnStarted(text=sentence(), role="assistant"), *events):
            memory.conversations.record(event)
    row("Save a turn", duration((time.perf_counter() - start) / 2000))
    row("Open a conversation of 2,000 turns", duration(timed(memory.conversations.open)[1]))


async def main(sizes):
    heading("Step", "Time (95th percentile)")
    async with scratch_memory() as memory:
        row("Start the helper", f"{await seconds(memory.start()):.1f} s")
        records = [Record(text=sentence(), created=datetime.fromtimestamp(said_at(n))) for n in range(REAL)]
        start = time.perf_counter()
        memory.store.import_records(records)
        await memory.helper.finish_indexing(lambda event: None)
        row(f"Import and index {REAL:,}", f"{time.perf_counter() - start:.1f} s")
        for held, size in zip([REAL, *sizes], sizes, strict=False):
            pad(memory, held, size)
            await memory.helper.finish_indexing(lambda event: None)
            await time_recall(memory, size)
        row(f"Forget one of {sizes[-1]:,}", f"{await seconds(memory.erase(memory.store.get([1]))):.1f} s")
        time_conversation(memory)
    print(f"\nMemories past the first {REAL:,} have synthetic vectors. Recall reuses the request's embedding.")


if __name__ == "__main__":
    asyncio.run(main(sorted(map(int, sys.argv[1:])) or [1_000, 10_000, 100_000]))
