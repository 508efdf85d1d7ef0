import sys
from types import SimpleNamespace

import pytest
import typer
from support.model_server import FakeModelServer, free_port
from typer.testing import CliRunner

from sayso.agents.models import ollama_server, service
from sayso.agents.models.catalog import COMPACT, RECOMMENDED, ollama_name
from sayso.cli import doctor, first_run, setup
from sayso.core import folders
from sayso.core.checks import Check
from sayso.core.config import config_file, load_settings
from sayso.core.errors import SaysoError


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """An Ollama whose library cannot be reached."""

    async def import_model(name, *_):
        server.add(ollama_name(name))

    with FakeModelServer() as server:
        server.routes["/api/pull"] = lambda body: [{"error": "no such host"}]
        monkeypatch.setenv("OLLAMA_HOST", server.address)
        monkeypatch.setattr(folders, "cache", lambda: tmp_path)
        monkeypatch.setattr(ollama_server, "import_model", import_model)
        monkeypatch.setattr(first_run, "_other_parts", lambda settings: [])
        monkeypatch.setattr(first_run, "fetch", lambda *_: None)
        yield server


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr(first_run, "can_ask", lambda: True)


def invoke(command, *arguments, typed=""):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, list(arguments), input=typed)


def start():
    first_run.ensure_ready(load_settings())


def test_unattended_falls_to_the_compact_model_and_says_so():
    result = invoke(setup.setup, "--yes")
    assert result.exit_code == 0
    assert "Using the compact model" in result.stderr
    assert load_settings().model == COMPACT.name


def test_unattended_takes_the_recommended_model_where_it_can(server):
    server.routes["/api/pull"] = lambda body: server.add(body["model"]) or [{"status": "success"}]
    invoke(setup.setup, "--yes")
    assert load_settings().model == RECOMMENDED.name


def test_a_named_model_that_cannot_be_had_is_neither_replaced_nor_saved():
    assert "Could not get typo" in str(invoke(setup.setup, "--yes", "--model", "typo").exception)
    assert load_settings().model == ""


def test_one_failed_part_fails_set_up_but_not_the_other_parts(monkeypatch):
    done = []

    async def broken():
        raise SaysoError("No speech model.")

    async def working():
        done.append("memory")

    monkeypatch.setattr(first_run, "_other_parts", lambda settings: [broken, working])
    result = invoke(setup.setup, "--yes")
    assert (result.exit_code, done) == (1, ["memory"])
    assert "No speech model." in result.stderr


def test_without_a_terminal_set_up_needs_yes():
    assert "--yes" in str(invoke(setup.setup).exception)


def test_a_first_run_offers_models_with_sizes_until_one_works(server, terminal):
    server.add("mine")
    shown = invoke(start, typed="9\n\n1\n").stderr
    for expected in ("1.0 GB installed", "2.5 GB to download", COMPACT.name, "not on the list", "no such host"):
        assert expected in shown
    assert load_settings().model == "mine"


def test_an_installed_model_means_no_questions_and_then_no_calls(server, terminal, monkeypatch):
    server.add("mine")
    monkeypatch.setenv("SAYSO_MODEL", "mine")
    result = invoke(start)
    assert (result.exit_code, result.output) == (0, "")
    server.requests.clear()
    start()
    assert not server.requests


def test_memory_gets_its_model_even_when_there_was_no_set_up(server, monkeypatch):
    def offline(name, _):
        raise SaysoError(f"Could not download {name}.")

    server.add("mine")
    monkeypatch.setenv("SAYSO_MODEL", "mine")
    monkeypatch.setattr(first_run, "fetch", offline)
    for _ in range(2):
        result = invoke(start)
        assert result.exit_code == 0
        assert f"Could not download {load_settings().embedding_model}" in result.stderr


def test_a_model_given_for_one_run_is_imported_but_not_saved(server):
    first_run.ensure_ready(load_settings(model="hub:a/b"))
    assert "hub/a/b" in server.installed
    assert load_settings().model == ""


@pytest.mark.parametrize(("typed", "installs"), [("n\n", 0), ("y\n", 1)])
def test_ollama_is_installed_only_with_consent(terminal, monkeypatch, typed, installs):
    calls = []

    async def install(*arguments):
        calls.append(arguments)

    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
    monkeypatch.setattr(service, "find_program", lambda: None)
    monkeypatch.setattr(first_run, "install", install)
    assert "needs no root" in invoke(start, typed=typed).stderr
    assert len(calls) == installs


def test_doctor_gives_a_fix_for_each_fault_and_outlives_a_broken_check(monkeypatch):
    monkeypatch.setitem(sys.modules, "sayso.fine", SimpleNamespace(check=lambda settings: [Check("fine", True, "yes")]))
    monkeypatch.setattr(doctor, "PARTS", {"broken": "absent", "model": "agents.models.check", "fine": "fine"})
    monkeypatch.setenv("SAYSO_MODEL", "gone")
    result = invoke(doctor.doctor)
    verdicts = [line.lower().split()[:2] for line in result.stdout.splitlines() if not line.startswith(" ")]
    assert verdicts == [["ok", "settings"], ["fail", "broken"], ["ok", "model"], ["fail", "model"], ["ok", "fine"]]
    assert "sayso setup --model gone" in result.stdout
    assert result.exit_code == 1


def test_doctor_names_a_mistake_in_the_settings():
    config_file().write_text('modle = "x"\n')
    result = invoke(doctor.doctor)
    assert result.exit_code == 1
    assert "Did you mean model?" in result.stdout
