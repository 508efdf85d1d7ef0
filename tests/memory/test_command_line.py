import json

import pytest
from support.memories import turn
from typer import Typer
from typer.testing import CliRunner

from sayso.cli import history, memory
from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.memory import check
from sayso.memory.memory import Memory


@pytest.fixture
def sayso(monkeypatch):
    monkeypatch.setenv("SAYSO_EMBEDDING_MODEL", "none/none")
    monkeypatch.setattr(check, "fetch", lambda *_: None)
    app = Typer()
    memory.register(app)
    history.register(app)
    return lambda *words, input=None: CliRunner().invoke(app, words, input, catch_exceptions=False).stdout


def test_export_then_import_loses_nothing(sayso, monkeypatch, tmp_path, workspace):
    text = "  two\nlines \x1b[31m 中文\u2028 "
    sayso(
        "memory", "import", "-", input="\ufeff" + json.dumps({"text": text, "created": "2023-05-08T13:56:00"}) + "\n\n"
    )
    sayso("memory", "add", "buy milk", "--kind", "todo")
    turn(here := Memory(Settings(), workspace, print), "hello")
    here.set_persona("name", "Juno")
    here.store.add("finer than a microsecond", "fact", 1_700_000_000.1234567)
    exported = sayso("memory", "export")
    sayso("memory", "import", "-", input=exported)
    assert sayso("memory", "export") == exported
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path / "other"))
    for _ in range(2):
        sayso("memory", "import", "-", input=exported)
    assert sayso("memory", "export") == exported
    assert exported.count("\n") == 5
    assert Memory(Settings(), workspace, print).persona() == {"name": "Juno"}
    assert "Juno" not in sayso("memory", "list")
    assert json.loads(sayso("memory", "search", "lines", "--json", "--limit", "1"))["text"] == text
    assert "\x1b" not in sayso("memory", "list")


@pytest.mark.parametrize("line", ["{", "[]", '{"text": ""}', '{"text": 1}', '{"text": "a", "created": "soon"}'])
def test_a_bad_line_is_named_and_nothing_is_imported(sayso, line):
    with pytest.raises(SaysoError, match="Line 2"):
        sayso("memory", "import", "-", input=f'{{"text": "good"}}\n{line}\n')
    assert sayso("memory", "list") == ""


def test_forget_by_number_or_words(sayso):
    for text in ("I keep bees", "I play the oboe"):
        sayso("memory", "add", text)
    assert "bees" in sayso("memory", "forget", "1")
    assert "oboe" in sayso("memory", "forget", "the oboe")
    with pytest.raises(SaysoError, match="No memory"):
        sayso("memory", "forget", "oboe")


def test_history_shows_every_action(sayso, workspace):
    turn(Memory(Settings(), workspace, print), "write a greeter", did="Create hello.py")
    assert "Create hello.py · approved · done: Went well" in sayso("history")
    assert json.loads(sayso("history", "--json"))["actions"][0]["decision"] == "approved"
    assert "> write a greeter" in sayso("history", "export", "1")
    sayso("history", "delete", "1")
    assert sayso("history") == ""


def test_doctor_says_how_to_get_the_model(sayso):
    database, index = check.check(Settings())
    assert (database.ok, index.ok) == (True, False)
    assert "sayso setup" in index.fix
