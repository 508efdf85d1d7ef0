"""The helper and real Chroma, in this process, with a model that counts letters."""

import asyncio
import re
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager

import numpy as np
import psutil
import pytest
from support.memories import begin, end
from support.waiting import PATIENCE, eventually

from sayso.memory import client
from sayso.memory import helper as helper_module
from sayso.memory.chroma import Chroma
from sayso.memory.database import Database, database_file
from sayso.memory.helper import Helper
from sayso.memory.store import Record
from sayso.memory.vectors import load_vectors
from sayso.memory.wire import Setup, socket_path

TEXTS = ["aaa", "bbb", "ccc", "abab", "ddd", "eee"]


@pytest.fixture
def embedded():
    return []


@pytest.fixture
def helpers():
    return []


@pytest.fixture
def running(open_memory, tmp_path, embedded, helpers, monkeypatch):
    monkeypatch.setattr(client, "NEAREST_S", PATIENCE)

    @asynccontextmanager
    async def run(letters="abcde"):
        def encode(texts):
            embedded.extend(texts)
            counts = np.array([[text.count(letter) + 0.01 for letter in letters] for text in texts], np.float32)
            return counts / np.linalg.norm(counts, axis=1, keepdims=True)

        model = tmp_path / letters
        model.mkdir(exist_ok=True)
        helper = Helper(Setup(str(database_file()), str(model), str(model), ""), lambda _: encode)
        helpers.append(helper)
        serving = asyncio.create_task(helper.serve())
        await eventually(socket_path(str(database_file())).exists)
        memory = open_memory(embedding_model=str(model))
        await memory.start()
        try:
            yield memory
        finally:
            await memory.close()
            helper.stopping.set()
            await serving

    return run


async def fill(memory):
    for text in TEXTS:
        memory.store.add(text, "fact", 0)
    await memory.helper.finish_indexing(lambda _: None)


async def nearest(memory, text):
    await memory.helper.finish_indexing(lambda _: None)
    ids = await memory.helper.nearest((await memory.embed([text]))[0], 1)
    return [entry.text for entry in memory.store.get(ids)]


async def test_thousands_of_vectors_keep_their_order_and_the_last_is_cached(running, embedded):
    async with running() as memory:
        vectors = await memory.embed(["abcde"[number % 5] * (number % 7 + 1) for number in range(2000)])
        assert vectors.argmax(axis=1).tolist() == [number % 5 for number in range(2000)]
        await memory.embed(["once"])
        await memory.recall("once", asked=False)
        assert embedded.count("once") == 1


def index_holds(home, vector):
    # Chroma may round each figure's last bits.
    pattern = b"..".join(re.escape(figure.tobytes()[2:]) for figure in vector)
    return any(re.search(pattern, path.read_bytes(), re.DOTALL) for path in home.glob("chroma/**/*") if path.is_file())


async def test_a_forgotten_memory_leaves_chroma_and_its_files(running, sayso_home):
    async with running() as memory:
        await fill(memory)
        (vector,) = load_vectors(Database(database_file()), [1])[1]
    assert index_holds(sayso_home, vector)
    async with running() as memory:
        assert await nearest(memory, "a") == ["aaa"]
        await memory.forget("aaa")
        assert await memory.helper.nearest(vector, 1) == [4]
    assert not index_holds(sayso_home, vector)


@pytest.mark.parametrize("damage", ["none", "deleted", "chroma.sqlite3", "in-use"])
async def test_the_index_is_rebuilt_without_the_model(running, sayso_home, embedded, damage):
    async with running() as memory:
        await fill(memory)
    if damage == "deleted":
        shutil.rmtree(sayso_home / "chroma")
    elif damage != "none":
        (sayso_home / "chroma" / damage).write_bytes(b"nonsense" * 1000)
    embedded.clear()
    async with running() as memory:
        assert await nearest(memory, "c") == ["ccc"]
    assert embedded == ["c"]


async def test_an_index_deleted_under_the_helper_comes_back(running, sayso_home):
    async with running() as memory:
        await fill(memory)
        shutil.rmtree(sayso_home / "chroma")
        assert await nearest(memory, "c") == ["ccc"]
        assert (sayso_home / "chroma" / "chroma.sqlite3").exists()


async def test_another_model_means_new_vectors(running):
    async with running() as memory:
        await fill(memory)
    async with running("edc") as memory:
        assert await nearest(memory, "c") == ["ccc"]


async def test_indexing_waits_for_the_turn(running, embedded, helpers, monkeypatch):
    monkeypatch.setattr(helper_module, "RETRY_S", 0.02)
    async with running() as memory:
        memory.conversations.open()
        begin(memory, "/usage")
        await memory.helper.advance()
        await eventually(lambda: helpers[0]._open["hold"])
        # All at once, since a backlog of a few is indexed even during a turn.
        memory.store.import_records([Record(text=text) for text in TEXTS])
        await asyncio.sleep(0.3)
        assert embedded == []
        end(memory)
        await eventually(lambda: len(embedded) == len(TEXTS))


async def test_the_helper_leaves_when_its_database_is_moved_away(running, sayso_home, helpers):
    async with running() as memory:
        await fill(memory)
        await eventually(lambda: helpers[0]._database_seen)
        database_file().rename(sayso_home / "old.db")
        await eventually(lambda: not socket_path(str(database_file())).exists())
    assert not database_file().exists()


async def test_the_helper_leaves_when_unused(monkeypatch):
    monkeypatch.setattr(helper_module, "LINGER_S", 0.1)
    await asyncio.wait_for(Helper(Setup(str(database_file()), "", "", ""), lambda _: None).serve(), PATIENCE)
    assert not socket_path(str(database_file())).exists()


@pytest.mark.parametrize(("sound", "count"), [(True, 1), (False, 0)])
def test_an_index_that_was_not_closed_properly_is_never_opened_again(tmp_path, sound, count):
    chroma = Chroma(tmp_path / "chroma", "", "memories")
    chroma.put([1], np.ones((1, 3), np.float32))
    chroma.close(sound=sound)
    chroma = Chroma(tmp_path / "chroma", "", "memories")
    assert chroma.count() == count
    chroma.close(sound=True)


async def test_chroma_gets_no_text_and_has_no_embedder_of_its_own(running, helpers):
    async with running() as memory:
        await fill(memory)
        collection = helpers[0]._indexer._chroma._collection
        stored = collection.get()
        assert stored["documents"] == stored["metadatas"] == [None] * len(TEXTS)
        assert collection._embedding_function is None


async def test_no_other_account_can_reach_the_helper(running):
    def ports():
        return {link.laddr for link in psutil.Process().net_connections("tcp") if link.status == psutil.CONN_LISTEN}

    before = ports()
    async with running() as memory:
        await fill(memory)
        assert ports() <= before
        assert socket_path(str(database_file())).parent.stat().st_mode & 0o077 == 0


def test_only_the_helper_imports_chroma_and_torch():
    code = "import sys, sayso.memory.memory, sayso.memory.check; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert {"chromadb", "torch", "sentence_transformers"}.isdisjoint(imported)
