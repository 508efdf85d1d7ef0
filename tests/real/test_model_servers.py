"""Ollama and llama.cpp themselves, on ports and in a model folder of their own, with a tiny model."""

import asyncio
import json
import re
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest
from support.model_server import free_port
from support.waiting import wait_until

from sayso.agents.models import service
from sayso.agents.models.base import Call, Turn
from sayso.agents.models.catalog import ollama_name
from sayso.agents.models.chat_format import chat_format
from sayso.agents.models.installer import OLLAMA, install
from sayso.agents.models.library import Models
from sayso.core.errors import SaysoError
from sayso.core.settings import Settings

TINY = "hub:HuggingFaceTB/SmolLM2-135M-Instruct"
COUNT = [Turn("user", "Count from 1 to 1000.")]
SCHEMA = {"type": "object", "properties": {"colour": {"enum": ["red", "blue"]}}, "required": ["colour"]}
ANOTHER_SAYSO = """
import asyncio, sys
from sayso.agents.models import library, service
from sayso.core.settings import Settings

service.LINGER_SECONDS = 0.3
models = library.Models(Settings(), print)
asyncio.run(models.listing())
print("open", flush=True)
sys.stdin.read()
"""


def processes(address):
    """The keeper, server and runners of this address, with their commands, since any may end at any moment."""
    found = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            command = process.cmdline()
            ours = {"serve", "runner", "sayso.agents.models.keeper"} & set(command)
            if ours and process.environ().get("OLLAMA_HOST") == address:
                found[process] = command
    return found


def started(address, word):
    return next(p for p, command in processes(address).items() if command[0] != "/bin/sh" and word in command)


@contextmanager
def own_ollama(store):
    address = f"http://127.0.0.1:{free_port()}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OLLAMA_HOST", address)
        patch.setenv("OLLAMA_MODELS", str(store))
        patch.setattr(service, "LINGER_SECONDS", 0.3)
        yield address
    wait_until(lambda: not processes(address), "Ollama to leave")


@pytest.fixture(scope="module")
def store(tmp_path_factory, ollama_program):
    async def import_tiny():
        async with Models(Settings(server=""), print) as models:
            await models.ready(TINY, download=True)

    store = tmp_path_factory.mktemp("models")
    with own_ollama(store):
        asyncio.run(import_tiny())
    return store


@pytest.fixture
def address(store):
    with own_ollama(store) as address:
        yield address


@pytest.fixture
async def models(address):
    async with Models(Settings(model=TINY, context_tokens=2048), print) as models:
        yield models


def weights(store):
    return [blob for blob in (store / "blobs").iterdir() if blob.stat().st_size > 10_000_000]


async def written(models, call):
    chunks = [chunk async for chunk in models.stream(await models.ready(""), call)]
    assert chunks[-1].tokens.prompt > 0
    return "".join(chunk.text for chunk in chunks)


async def assert_openings_and_schemas_work(models):
    assert re.match(r",? ?5", await written(models, Call(COUNT, 4, opening="1, 2, 3, 4,")))
    answer = await written(models, Call([Turn("user", "Name a colour, in JSON.")], 30, schema=SCHEMA))
    assert json.loads(answer)["colour"] in ("red", "blue")


def rendered(address, name, *turns):
    messages = [{"role": role, "content": content} for role, content in turns]
    request = {"model": name, "messages": messages, "options": {"num_ctx": 2048}, "_debug_render_only": True}
    reply = httpx.post(f"{address}/api/chat", json=request, timeout=60, trust_env=False)
    return reply.json()["_debug_info"]["rendered_template"]


def test_an_import_keeps_one_copy_of_the_weights(store):
    assert len(weights(store)) == 1


async def test_an_imported_model_splits_words_as_it_was_trained_to(models):
    async def prompt_tokens(text):
        chunks = [chunk async for chunk in models.stream(await models.ready(""), Call([Turn("user", text)], 1))]
        return chunks[-1].tokens.prompt

    # " =" and " b" are a token each. Ollama's fallback cuts the space off the sign.
    assert await prompt_tokens("a" + " = b" * 10) - await prompt_tokens("a") == 20


async def test_an_imported_model_answers_in_its_own_format(models, address, tmp_path):
    await assert_openings_and_schemas_work(models)
    name, turns = ollama_name(TINY), [("user", "a"), ("assistant", "b"), ("user", "c")]
    opened = rendered(address, name, *turns[:2])
    assert opened == "<|im_start|>user\na<|im_end|>\n<|im_start|>assistant\nb"
    # This is what the prompt cache needs.
    assert rendered(address, name, *turns).startswith(opened)

    other_format = (
        "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('No system role') }}{% endif %}"
        "{{ '[\"Q\"] ' + m.content + ' [A]' if m.role == 'user' else m.content + eos_token }}{% endfor %}"
    )
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": other_format, "eos_token": "</s>"}))
    request = {"model": "other", "from": name, "template": chat_format(tmp_path).template}
    httpx.post(f"{address}/api/create", json=request, timeout=60, trust_env=False).raise_for_status()
    assert rendered(address, "other", ("system", "s"), *turns) == '["Q"] s\n\na [A]b</s>["Q"] c [A]'


async def test_ollama_killed_mid_stream_is_reported_and_started_again(models, address):
    stream = models.stream(await models.ready(""), Call(COUNT, 1500, opening="1, 2, 3, 4,"))
    await anext(stream)
    started(address, "serve").kill()
    with pytest.raises(SaysoError, match="connection to Ollama was lost"):
        async for _ in stream:
            pass
    assert await written(models, Call(COUNT, 2))


async def test_ollama_outlives_the_sayso_that_started_it_but_not_the_last(models, address):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-c", ANOTHER_SAYSO], **pipes) as first:
        first.stdout.readline()
        server = started(address, "serve")
        await models.listing()
        first.kill()
    await asyncio.sleep(1.5)
    assert started(address, "serve") == server
    assert server.environ()["OLLAMA_NO_CLOUD"] == "1"
    await models.close()
    wait_until(lambda: not processes(address), "Ollama to leave")


async def test_two_starts_at_once_share_an_ollama_that_dies_with_its_keeper(models, address):
    async with Models(Settings(), print) as second:
        assert all(await asyncio.gather(models.listing(), second.listing()))
        keeper = "sayso.agents.models.keeper"
        wait_until(lambda: sum(keeper in command for command in processes(address).values()) == 1, "one keeper")
        started(address, keeper).kill()
        wait_until(lambda: not processes(address), "Ollama to leave")


async def test_ollama_installs_without_root_and_a_failure_leaves_nothing(tmp_path):
    prefix, events = tmp_path / "ollama", []
    with pytest.raises(SaysoError, match="Could not install"):
        await install("ollama ==", prefix, events.append)
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]
    await install(OLLAMA, prefix, events.append)
    assert any(event.total for event in events)
    assert "serve" in subprocess.check_output([prefix / "bin" / "ollama", "--help"], text=True)


async def test_llama_cpp_serves_the_same_calls(store, llama_server_program, monkeypatch):
    port = free_port()
    command = [llama_server_program, "-m", *weights(store), "--port", str(port), "-c", "1024", "-np", "1"]
    command += ["--api-key", "right", "--chat-template", "chatml"]

    def serving():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with subprocess.Popen(command) as server:
        try:
            wait_until(serving, "llama.cpp to load")
            settings = Settings(server=f"http://127.0.0.1:{port}")
            monkeypatch.setenv("OPENAI_API_KEY", "wrong")
            async with Models(settings, print) as models:
                with pytest.raises(SaysoError, match="needs a valid key"):
                    await written(models, Call(COUNT, 2))
            monkeypatch.setenv("OPENAI_API_KEY", "right")
            async with Models(settings, print) as models:
                model = await models.ready("")
                assert (model.context, model.capable, model.offsite) == (1024, False, None)
                await assert_openings_and_schemas_work(models)
                # Calls that follow at once must not meet a connection that is being closed.
                assert all([await written(models, Call(COUNT, 2)) for _ in range(20)])
                with pytest.raises(SaysoError, match="context_tokens"):
                    await written(models, Call([Turn("user", "word " * 2000)], 2))
        finally:
            server.kill()
