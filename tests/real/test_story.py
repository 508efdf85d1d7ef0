"""The main job, with real Whisper, Ollama and Chroma."""

import base64
from pathlib import Path

from support.installs import install
from support.processes import Bridge, run
from support.speech import silence, synthesize, write_wav

from sayso.core import events as e
from sayso.core.settings import Settings
from sayso.memory.memory import Memory

ROOT = Path(__file__).parents[2]


def say(bridge, text):
    pcm = silence(0.2) + synthesize(text) + silence(0.2)
    for start in range(0, len(pcm), 3200):
        bridge.send("audio", pcm=base64.b64encode(pcm[start : start + 3200]).decode())
    bridge.send("audio_end")


async def test_say_it_approve_it_and_recall_it_after_a_restart(workspace, real_model):
    environment = {"SAYSO_MODEL": real_model}
    with Bridge(cwd=workspace, env=environment) as bridge:
        assert not bridge.until(e.Ready).notices
        bridge.send("switch_role", role="coder")
        say(bridge, "Create hello dot pie that prints hello world, and run it.")
        before = bridge.until(e.ApprovalRequested)
        assert "hello.py" in before.of(e.Heard)[-1].text
        assert before.steps == [("create_file", "waiting"), ("run_command", "pending")]
        assert "+print(" in before[-1].preview and not any(workspace.iterdir())
        bridge.send("decide", id=before[-1].id, approve=True)
        after = bridge.finish()
        assert after.tools == ["run_command"] and after.cards[0].confined and after.status == "done"
        ran = [output.text for output in after.of(e.ToolOutput) if output.id == after.cards[0].id]
        assert "hello world" in "".join(ran).lower().replace(",", "")
        bridge.end()
        assert bridge.status() == 0

    with Bridge(cwd=workspace, env=environment) as bridge:
        assert bridge.until(e.Ready).of(e.ConversationOpened)[0].events == []
        say(bridge, "What did we make last time?")
        turn = bridge.finish(approve=False)
        assert turn.status == "done" and "hello.py" in turn.reply
        (made,) = [memory for memory in turn.of(e.Recalled)[0].memories if "hello.py" in memory.text]

    memory = Memory(Settings(), workspace, print)
    await memory.helper.finish_indexing(print)
    assert made.id in await memory.helper.nearest((await memory.embed(["一个打印问候语的脚本"]))[0], 1)

    recording = write_wav(workspace / "request.wav", synthesize("Delete hello dot pie."))
    denied = run("run", "--audio", recording, cwd=workspace, env=environment)
    assert denied.returncode == 3 and "Delete hello.py" in denied.stderr and (workspace / "hello.py").exists()
    await memory.close()


def test_an_install_from_a_git_url_does_the_main_job(tmp_path, workspace, real_model):
    program = install(f"git+{ROOT.as_uri()}", tmp_path / "environment")
    with Bridge(cwd=workspace, env={"SAYSO_MODEL": real_model}, program=program) as bridge:
        bridge.send("switch_role", role="coder")
        turn = bridge.ask("create hello.py that prints hello world, and run it")
    assert turn.steps == [("create_file", "done"), ("run_command", "done")]
    assert "hello" in turn.output.lower().splitlines()[-1]
