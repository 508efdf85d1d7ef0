import json

import keyring
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.model_server import FakeModelServer, free_port

from sayso.agents.models.base import Call, Turn
from sayso.agents.models.library import Models
from sayso.agents.models.reply_start import ReplyStart
from sayso.core.errors import SaysoError
from sayso.core.keys import api_key
from sayso.core.settings import Settings

CHAT = "/v1/chat/completions"
KEY = "team-key-of-no-known-shape"


def delta(finish=None, **fields):
    return f"data: {json.dumps({'choices': [{'index': 0, 'delta': fields, 'finish_reason': finish}]})}\n\n"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with FakeModelServer() as server:
        server.routes["/v1/models"] = lambda body: {"data": [{"id": "team"}]}
        server.routes[CHAT] = lambda body: [delta(reasoning_content="hm"), delta(content="Hi"), delta("length")]
        yield server


@pytest.fixture
async def models(server):
    async with Models(Settings(server=server.address), print) as models:
        yield models


async def reply(models, prompt=(("user", "hello"),), **options):
    call = Call([Turn(*turn) for turn in prompt], 9, **options)
    return [chunk async for chunk in models.stream(await models.ready(""), call)]


async def test_a_gateway_gets_the_key_and_a_prompt_that_it_accepts(models, server):
    chunks = await reply(models, [("user", "a"), ("assistant", "b"), ("assistant", "c"), ("user", "d")], opening="So")
    assert [(chunk.thinking, chunk.text) for chunk in chunks[:2]] == [("hm", ""), ("", "Hi")]
    assert chunks[-1].cut_off
    assert chunks[-1].tokens.reply > 0
    _, sent, headers = server.requests[-1]
    assert [message["content"] for message in sent["messages"]] == ["a", "b\n\nc", "d"]
    assert headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"id": "team"}, (True, 8192)),
        ({"id": "Qwen3-0.6B", "max_model_len": 4096}, (False, 4096)),
        ({"id": "Qwen3-30B-A3B"}, (True, 8192)),
        ({"id": "a.gguf", "meta": {"n_params": 10**9, "n_ctx": 2048, "n_ctx_train": 32768}}, (False, 2048)),
    ],
)
async def test_size_and_context_come_from_the_server(models, server, facts, expected):
    server.routes["/v1/models"] = lambda body: {"data": [facts]}
    model = await models.ready("")
    assert (model.capable, model.context) == expected


async def test_an_unknown_model_gets_the_list(models):
    with pytest.raises(SaysoError, match=r"has no other\..*team"):
        await models.ready("other", download=True)


@pytest.mark.parametrize(
    ("status", "kind", "message", "explanation"),
    [
        (401, "auth_error", f"Invalid key {KEY}", "needs a valid key"),
        (422, "budget_exceeded", "Current cost: 11, Max: 10", "allowance is used up"),
        (429, "insufficient_quota", "See your plan", "allowance is used up"),
        (429, "None", "Too many requests", "Wait a minute"),
        (401, "key_model_access_denied", "Only other models", "does not let you use this model"),
        (400, "exceed_context_size_error", "Too long", "context_tokens"),
        (503, "unavailable_error", "Loading model", "not working just now"),
        (418, "None", "No", "refused the request"),
    ],
)
async def test_refusals_are_explained_without_the_key(models, server, status, kind, message, explanation):
    server.routes[CHAT] = lambda body: (status, {"error": {"type": kind, "message": message}})
    with pytest.raises(SaysoError, match=explanation) as caught:
        await reply(models)
    assert KEY not in str(caught.value)
    assert len(server.bodies(CHAT)) == 1


async def test_parameters_that_a_reasoning_model_refuses_are_replaced(models, server):
    def strict(body):
        refused = next((name for name in ("max_tokens", "temperature") if name in body), None)
        return (400, {"error": {"message": "No", "param": refused}}) if refused else [delta("stop", content="Hi")]

    server.routes[CHAT] = strict
    assert (await reply(models))[0].text == "Hi"
    assert server.bodies(CHAT)[-1]["max_completion_tokens"] == 9


def dropped(body):
    yield delta(content="Hi")
    raise ConnectionError


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (dropped, "connection to the model server"),
        (lambda body: [delta(content="Hi")], "before the reply was complete"),
        (lambda body: ['data: {"error": {"message": "out of memory"}}\n\n'], "out of memory"),
        (lambda body: ["data: <html>\n\n"], "not an OpenAI-compatible server"),
    ],
)
async def test_a_broken_stream_is_explained(models, server, fault, message):
    server.routes[CHAT] = fault
    with pytest.raises(SaysoError, match=message):
        await reply(models)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("127.0.0.1:{}", "not an address"),
        ("http://127.0.0.1:port", "not an address"),
        ("http://127.0.0.1:{}/v1?key=1", "no key or query"),
        ("http://127.0.0.1:{}", "Check that it is running"),
    ],
)
async def test_a_wrong_address_is_explained(server, address, message):
    async with Models(Settings(server=address.format(free_port())), print) as models:
        with pytest.raises(SaysoError, match=message):
            await models.ready("")


@pytest.mark.parametrize(
    ("written", "opening", "thinking", "text"),
    [
        ("<think>Let me see, then.</think>\n\ndef f(): pass", "def ", "Let me see, then.", "f(): pass"),
        ("<think>never finished", "", "never finished", ""),
        ("  indented <think> stays", "", "", "  indented <think> stays"),
        ("<th", "", "", "<th"),
        ("Dear Ann", "Dear Bob", "", "Dear Ann"),
    ],
)
@given(cuts=st.sets(st.integers(0, 50)))
def test_thinking_and_the_opening_come_off_however_the_reply_is_cut(written, opening, thinking, text, cuts):
    start, edges = ReplyStart(opening), [0, *sorted(cuts), None]
    chunks = [start.feed(written[edges[i] : edges[i + 1]]) for i in range(len(edges) - 1)] + [start.rest()]
    assert ("".join(c.thinking for c in chunks), "".join(c.text for c in chunks)) == (thinking, text)


def test_a_key_comes_from_the_environment_then_the_keyring(monkeypatch):
    monkeypatch.setattr(keyring, "get_password", lambda *entry: {("sayso", "SOME_KEY"): "stored"}[entry])
    assert api_key("SOME_KEY") == "stored"
    assert api_key("KEY_OF_A_FAILING_KEYRING") is None
    monkeypatch.setenv("SOME_KEY", "given\n")
    assert api_key("SOME_KEY") == "given"
