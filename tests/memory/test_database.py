import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.memories import turn

from sayso.core.errors import SaysoError
from sayso.memory import database
from sayso.memory.database import MIGRATIONS, database_file

WRITER = """
import asyncio, itertools, pathlib, sys
from sayso.core.settings import Settings
from sayso.memory.memory import Memory

async def main():
    memory = Memory(Settings(), pathlib.Path("/"), print)
    for number in itertools.count():
        print((await memory.remember(f"writer{sys.argv[1]} wrote line{number}"))[0].text, flush=True)
        await asyncio.sleep(0.002)

asyncio.run(main())
"""


def execute(script):
    with closing(sqlite3.connect(database_file())) as connection:
        connection.executescript(script)


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
async def test_a_sample_of_every_version_opens(open_memory, version):
    execute((Path(__file__).parent / "samples" / f"version-{version}.sql").read_text(encoding="utf-8"))
    memory = open_memory(Path("/project"))
    assert memory.conversations.open().events[0].text == "write a greeter"
    assert (await memory.search("牙医", 1))[0].text == "我的牙医是王医生"
    assert memory.persona() == {"name": "Juno"}


async def test_migrations_run_in_order_and_a_failed_one_changes_nothing(open_memory, monkeypatch, tmp_path):
    open_memory().set_persona("name", "Juno")
    steps = [tmp_path / "2.sql", tmp_path / "3.sql"]
    steps[0].write_text("UPDATE persona SET value = value || ' II'")
    steps[1].write_text("UPDATE persona SET value = value || 'I'; nonsense")
    monkeypatch.setattr(database, "MIGRATIONS", MIGRATIONS + steps)
    with pytest.raises(SaysoError):
        open_memory().persona()
    steps[1].write_text("UPDATE persona SET value = value || 'I'")
    assert open_memory().persona() == {"name": "Juno III"}


@pytest.mark.parametrize("problem", ["newer Sayso", "not a database"])
async def test_a_newer_or_damaged_file_is_refused_untouched(open_memory, problem):
    if problem == "newer Sayso":
        execute("CREATE TABLE future (x); PRAGMA user_version = 999")
    else:
        database_file().write_bytes(b"nonsense" * 1000)
    before = database_file().read_bytes()
    with pytest.raises(SaysoError, match=problem):
        open_memory().conversations.open()
    assert database_file().read_bytes() == before


async def test_a_full_disk_is_reported_and_the_next_turn_is_saved(memory, emitted):
    turn(memory, "before")
    memory._database.rows("PRAGMA max_page_count = 1")
    turn(memory, "during " * 2000)
    memory._database.rows("PRAGMA max_page_count = 100000")
    turn(memory, "after")
    assert ["disk is full" in notice.message for notice in emitted] == [True]
    assert [stored.text for stored in memory.history.turns(1)] == ["before", "after"]


async def test_only_the_owner_can_read_it(memory, sayso_home):
    turn(memory, "hello")
    assert {path.stat().st_mode & 0o077 for path in [sayso_home, *sayso_home.iterdir()]} == {0}


async def test_eight_writers_killed_at_once_lose_nothing_acknowledged(open_memory):
    command = [sys.executable, "-P", "-c", WRITER]
    writers = [subprocess.Popen([*command, str(number)], stdout=subprocess.PIPE, text=True) for number in range(8)]
    try:
        acknowledged = [writer.stdout.readline() for writer in writers for _ in range(5)]
    finally:
        for writer in writers:
            writer.kill()
    acknowledged += [line for writer in writers for line in writer.communicate()[0].splitlines(keepends=True)]
    memory = open_memory()
    assert set(acknowledged) <= {f"{entry.text}\n" for entry in memory.store.latest("fact")}
    assert (await memory.search("writer3 line4", 1))[0].text == "writer3 wrote line4"
