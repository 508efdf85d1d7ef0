import asyncio
import time

import pytest
from support.model_server import FakeModelServer, free_port

from sayso.agents.models import library, service
from sayso.agents.models.addresses import remote_host
from sayso.agents.models.base import Call, MissingModelError, NotInstalledError, Turn
from sayso.agents.models.catalog import COMPACT, RECOMMENDED, ollama_name
from sayso.agents.models.library import Models
from sayso.core.errors import DeadlineError, SaysoError
from sayso.core.events import Tokens
from sayso.core.settings import Settings

HELLO = [Turn("user", "hello")]
DONE = {"message": {"role": "assistant"}, "done": True, "prompt_eval_count": 5, "eval_count": 2}


def said(text):
    return {"message": {"role": "assistant", "content": text}, "done": False}


@pytest.fixture
def server(monkeypatch):
    with FakeModelServer() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.address)
        server.add("small")
        server.routes["/api/chat"] = lambda body: [said("Hi"), said("!"), DONE]
        yield server


@pytest.fixture
def events():
    return []


@pytest.fixture
async def models(server, events):
    async with Models(Settings(model="small"), events.append) as models:
        yield models


async def reply(models, name="", **options):
    return [chunk async for chunk in models.stream(await models.ready(name), Call(HELLO, 9, **options))]


async def test_a_reply_streams_and_ends_with_its_tokens(models, server):
    chunks = await reply(models, opening="Well,")
    assert [chunk.text for chunk in chunks] == ["Hi", "!", ""]
    assert chunks[-1].tokens == Tokens(prompt=5, reply=2)
    (sent,) = server.bodies("/api/chat")
    assert sent["messages"][-1] == {"role": "assistant", "content": "Well,"}
    assert sent["options"]["num_ctx"] == 8192
    assert sent["keep_alive"]


async def test_a_schema_drops_the_opening_and_stops_add_to_the_models_own(models, server):
    server.installed["small"]["parameters"] = 'top_k    20\nstop      "<|end|>"'
    await reply(models, opening="{", schema={"type": "object"}, stop=("\n",))
    (sent,) = server.bodies("/api/chat")
    assert [message["role"] for message in sent["messages"]] == ["user"]
    assert sent["options"]["stop"] == ["\n", "<|end|>"]


async def test_no_kind_of_call_reloads_the_model_or_needs_native_tools(models, server):
    for options in ({}, {"schema": {"type": "object"}}, {"exact": True, "stop": ("\n",), "temperature": 1}):
        await reply(models, **options)
    sent = server.bodies("/api/chat")
    loading = {tuple(map(body["options"].get, ("num_ctx", "num_thread", "num_batch"))) for body in sent}
    assert len(sent) == 3 and len(loading) == 1
    assert not any(body.get("tools") for body in sent)


async def test_thinking_is_only_on_when_asked_for_and_possible(models, server):
    server.add("thinker", capabilities=["completion", "thinking"])
    for name, think in [("small", True), ("thinker", False), ("thinker", True)]:
        await reply(models, name, think=think)
    assert [body["think"] for body in server.bodies("/api/chat")] == [False, False, True]


@pytest.mark.parametrize(
    ("parameters", "context", "expected"), [(1.7e9, 2048, (False, 2048)), (3e9, 262_144, (True, 8192))]
)
async def test_size_and_context_come_from_the_model(models, server, parameters, context, expected):
    server.add("other", parameters, context)
    model = await models.ready("other")
    assert (model.capable, model.context) == expected


async def test_models_that_leave_the_machine_are_named(models, server):
    server.add("big:120b-cloud")
    server.add("alias", remote_host="https://models.example:443")
    offsite = [(await models.ready(name)).offsite for name in ("small", "big:120b-cloud", "alias")]
    assert offsite == [None, "ollama.com", "models.example"]
    assert "models.example" in {entry.name: entry.note for entry in await models.listing()}["alias"]


def test_only_loopback_counts_as_this_machine():
    hosts = ["localhost", "127.0.0.2", "[::1]", "0.0.0.0", "192.0.2.1", "localhost.example"]
    assert [remote_host(f"http://{host}:1") for host in hosts] == [None] * 4 + hosts[4:]


async def test_a_proxy_never_sees_local_calls(models, monkeypatch):
    with FakeModelServer() as proxy:
        for name in ("HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.address)
        assert await reply(models)
        assert not proxy.requests


def dropped(body):
    yield said("Hi")
    raise ConnectionError


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (dropped, "connection to Ollama was lost"),
        (lambda body: [said("Hi")], "before the reply was complete"),
        (lambda body: [said("Hi"), {"error": "the runner crashed"}], "the runner crashed"),
        (lambda body: (500, {"error": "needs more memory"}), "needs more memory"),
        (lambda body: (404, {"error": "not found"}), "not installed"),
        (lambda body: ["<html>\n"], "could not be read"),
        (lambda body: ["[1]\n"], "could not be read"),
    ],
)
async def test_a_fault_is_explained_and_the_next_call_works(models, server, fault, message):
    working, server.routes["/api/chat"] = server.routes["/api/chat"], fault
    with pytest.raises(SaysoError, match=message):
        await reply(models)
    server.routes["/api/chat"] = working
    assert (await reply(models))[-1].tokens


def endless(server, line):
    while not server.closing.wait(0.01):
        if line:
            yield line


@pytest.mark.parametrize("line", [None, said("la")], ids=["silent", "trickling"])
async def test_the_deadline_is_fixed(models, server, monkeypatch, line):
    monkeypatch.setattr(library, "deadline", lambda call: 0.2)
    server.routes["/api/chat"] = lambda body: endless(server, line)
    with pytest.raises(DeadlineError):
        await reply(models)


async def test_a_model_that_never_answers_is_loaded_afresh(models, server, monkeypatch):
    monkeypatch.setattr(library, "deadline", lambda call: 0.2)
    asked = []
    server.routes["/api/chat"] = lambda body: time.sleep(1) or []
    server.routes["/api/generate"] = lambda body: asked.append(body) or {}
    with pytest.raises(DeadlineError):
        await reply(models)
    assert asked == [{"model": "small", "keep_alive": 0}]


async def test_closing_the_stream_hangs_up(models, server):
    server.routes["/api/chat"] = lambda body: endless(server, said("la"))
    stream = models.stream(await models.ready(""), Call(HELLO, 9))
    await anext(stream)
    await stream.aclose()
    assert await asyncio.to_thread(server.hung_up.wait, 20)


async def test_a_missing_model_is_pulled_only_when_asked(models, server, events):
    def pull(body):
        server.add(body["model"])
        return [{"status": "pulling", "completed": 5, "total": 10}, {"status": "success"}]

    server.routes["/api/pull"] = pull
    with pytest.raises(MissingModelError, match="sayso setup --model new"):
        await models.ready("new")
    assert (await models.ready("new", download=True)).name == "new"
    assert [(event.done, event.finished) for event in events] == [(0, False), (5, False), (0, True)]


async def test_a_hub_name_must_be_a_repository(models):
    with pytest.raises(SaysoError, match="OWNER/NAME"):
        await models.ready("hub:../../etc", download=True)


async def test_the_listing_offers_what_is_not_installed(models, server):
    server.add(f"{ollama_name(COMPACT.name)}:latest")
    server.add("hub/a/b:unfinished")
    listed = [(entry.name, entry.installed) for entry in await models.listing()]
    assert listed == [("small", True), (COMPACT.name, True), (RECOMMENDED.name, False)]


async def test_no_ollama_says_how_to_get_it(models, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
    monkeypatch.setattr(service, "find_program", lambda: None)
    with pytest.raises(NotInstalledError):
        await models.ready("")


async def test_an_ollama_that_will_not_start_is_quoted(models, monkeypatch, tmp_path):
    program = tmp_path / "ollama"
    program.write_text("#!/bin/sh\necho 'Error: no room' >&2\n")
    program.chmod(0o700)
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
    monkeypatch.setattr(service, "find_program", lambda: str(program))
    with pytest.raises(SaysoError, match="did not start: Error: no room"):
        await models.ready("")


async def test_another_program_on_the_port_is_not_taken_for_ollama(models, server):
    server.routes["/api/version"] = lambda body: (404, {})
    with pytest.raises(SaysoError, match="is not Ollama"):
        await models.ready("")
