"""Memory with the real helper process, embedding model and Chroma."""

import asyncio
import itertools
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support.memories import ask, files_holding, tell, turn
from support.model_server import free_port
from support.waiting import PATIENCE, eventually

from sayso.core.settings import Settings
from sayso.memory.check import prepare
from sayso.memory.client import model_folder
from sayso.memory.memory import Memory


@pytest.fixture
async def start(workspace, sayso_home, monkeypatch):
    monkeypatch.setattr("sayso.memory.client.NEAREST_S", PATIENCE)
    prepare(Settings(), print)
    started = []

    async def start_one(**settings):
        started.append(memory := Memory(Settings(**settings), workspace, print))
        await memory.start()
        return memory

    yield start_one
    for memory in started:
        await memory.close()
    # Moved, since a helper may be writing in it.
    sayso_home.rename(sayso_home.with_name(f"{sayso_home.name}-gone"))
    await eventually(lambda: not any(memory.helper.pid and psutil.pid_exists(memory.helper.pid) for memory in started))


async def in_chroma(memory, text):
    await memory.helper.finish_indexing(lambda _: None)
    return memory.store.get(await memory.helper.nearest((await memory.embed([text]))[0], 1))[0].text


async def test_eight_share_one_helper_and_recall_across_languages(start, workspace, sayso_home, monkeypatch):
    (workspace / ".env").write_text("CHROMA_API_IMPL=planted.Api\nCHROMA_SERVER_HTTP_PORT=planted\n")
    (workspace / "chromadb.py").write_text("raise SystemExit")
    monkeypatch.chdir(workspace)
    first, *_, last = everyone = await asyncio.gather(*(start() for _ in range(8)))
    assert {memory.helper.pid for memory in everyone} == {first.helper.pid} != {None}

    await tell(first, "my dentist is Dr. Quillfeather")
    await tell(first, "我女儿叫小雨")
    assert await ask(last, "我的牙医是谁？", "Quillfeather 医生。", asked=False) == ["my dentist is Dr. Quillfeather"]
    assert await ask(last, "what's my daughter's name?", asked=False) == ["我女儿叫小雨"]
    assert await ask(last, "explain recursion", asked=False) == []

    turn(first, "I sprained my ankle on Sunday, so draft a note to the coach", "Dear coach, I cannot come.")
    assert await in_chroma(first, "injury") == first.store.latest("turn", 1)[0].text
    assert "ankle" in (await ask(last, "我哪里受伤了？"))[0]

    assert [entry.text for entry in await last.forget("我的牙医")] == ["my dentist is Dr. Quillfeather"]
    assert files_holding(sayso_home, "quillfeather") == []
    assert {path.stat().st_mode & 0o077 for path in sayso_home.rglob("*")} == {0}


async def test_what_was_said_in_passing_answers_a_question_about_oneself(start):
    memory = await start()
    turn(memory, "my daughter Lily turns seven next week, suggest a cake", "A rainbow cake.")
    memory.conversations.new()
    await memory.helper.finish_indexing(print)
    assert "Lily" in (await memory.recall("how old is my daughter?", asked=False))[0].text
    for question in ("how do I make a cake rise?", "where is my car parked?"):
        assert await memory.recall(question, asked=False) == []


async def test_a_later_start_embeds_alike_without_the_slow_import(start):
    memory = await start()
    code = (
        "import sys; from sayso.memory.embedder import load; vector = load(sys.argv[1])(['我的牙医'])[0]; "
        "assert 'sentence_transformers' not in sys.modules; print(*vector)"
    )
    folder = model_folder(Settings().embedding_model)
    printed = subprocess.check_output([sys.executable, "-P", "-c", code, folder])
    assert (await memory.embed(["我的牙医"]))[0] @ list(map(float, printed.split())) > 0.999


async def test_a_killed_helper_and_a_damaged_index_lose_nothing(start, sayso_home):
    memory = await start()
    await memory.remember("I am allergic to peanuts")
    things = "train river piano ladder comet wallet meadow engine letter island candle".split()  # noqa: SIM905
    for number, words in enumerate(itertools.islice(itertools.permutations(things, 4), 0, 7700, 7)):
        memory.store.add(f"{' '.join(words)} {number}", "fact", 0)
    await memory.helper.advance()
    os.kill(memory.helper.pid, signal.SIGKILL)
    assert (await memory.search("peanuts", 1))[0].text == "I am allergic to peanuts"
    assert await in_chroma(memory, "过敏") == "I am allergic to peanuts"

    await memory.close()
    helper = psutil.Process(memory.helper.pid)
    helper.terminate()
    await asyncio.to_thread(helper.wait, PATIENCE)
    for path in sayso_home.glob("chroma/*/*.bin"):
        path.write_bytes(b"\x7f" * path.stat().st_size)
    assert await in_chroma(await start(), "过敏") == "I am allergic to peanuts"


async def test_a_chroma_server_takes_over_from_the_local_index(start, tmp_path):
    def is_serving():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    port = free_port()
    chroma = Path(sys.executable).with_name("chroma")
    command = [chroma, "run", "--path", tmp_path / "server", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            local = await start()
            await local.remember("I am allergic to peanuts")
            await local.helper.finish_indexing(print)
            await local.close()
            await eventually(is_serving)
            remote = await start(chroma_server=f"127.0.0.1:{port}")
            assert await in_chroma(remote, "过敏") == "I am allergic to peanuts"
            assert files_holding(tmp_path / "server", "sayso-") != []
            assert files_holding(tmp_path / "server", "peanuts") == []
        finally:
            server.kill()
    assert await ask(remote, "我对什么过敏？") == ["I am allergic to peanuts"]
