"""App commands, and the user's own skills and tools."""

import pytest
from support.engine import Client, plan
from support.waiting import eventually

from sayso.agents.models.base import Chunk
from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.config import load_settings
from sayso.core.slash import SLASH_COMMANDS

CHAT = "why is the sky blue?"
TOOLS = '''
from pathlib import Path

def ring_bell() -> str:
    """Ring the bell."""
    Path("rung").touch()
    return "dong"

def summarize() -> str:
    """Clashes with an ability."""
    return ""
'''


def add_skill(home, name):
    (home / "skills" / name).mkdir(parents=True)
    (home / "skills" / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: A poem\n---\nAlways rhyme.")


@pytest.mark.parametrize("argument", ["", " 0", " -1 \x00", " ~nobody-here/x y", " " + "9" * 5000], ids=len)
async def test_every_command_ends_its_turn_with_a_message(workspace, argument):
    async with Client(workspace, senses="text", private=True) as sayso:
        for command in SLASH_COMMANDS:
            turn = await sayso.ask(f"/{command.name}{argument}")
            assert turn.reply or turn.notices, command
            assert "went wrong" not in turn.notices and "no command" not in turn.notices, command
            assert ("works only in the full-screen app" in turn.notices) == command.app_only


async def test_a_mistyped_command_names_the_nearest(workspace):
    async with Client(workspace) as sayso:
        turn = await sayso.ask("/usgae")
    assert turn.status == "failed" and "Did you mean /usage?" in turn.notices


async def test_undo_asks_and_works_in_any_role(workspace):
    async with Client(workspace, role="coder", files={"a.txt": "a", "b.txt": "b"}) as sayso:
        await sayso.ask("!rm a.txt")
        await sayso.ask("delete b.txt")
        await sayso.send(c.SwitchRole(role="writer"))
        assert (await sayso.ask("/undo", approve=False)).status == "denied" and not any(workspace.iterdir())
        turn = await sayso.ask("/undo 2")
    assert turn.tools == ["undo"] and turn.cards[0].confined
    assert sorted(path.read_text() for path in workspace.iterdir()) == ["a", "b"]


async def test_new_clears_what_the_model_sees(workspace):
    async with Client(workspace) as sayso:
        for text in (CHAT, "/new", "why is grass green?"):
            await sayso.ask(text)
    assert len(sayso.model.calls[-1].prompt) == 2


@pytest.mark.parametrize("folder", ["my project", "@my project/", '"my project"'])
async def test_cd_moves_the_tools_and_drops_standing_approvals(workspace, folder):
    files = {"a.txt": "outer", "my project/a.txt": "inner"}
    async with Client(workspace, files=files, warm=True) as sayso:
        await sayso.ask("read a.txt", approve={"approve": True, "standing": True})
        assert (await sayso.ask("/cd a.txt")).status == "failed"
        await sayso.send(f"/cd {folder}", "read a.txt")
        await sayso.finish()
        turn = await sayso.finish()
        assert turn.of(e.WorkspaceChanged)[0].path == str(workspace / "my project")
        assert turn.tools == ["read_file"] and turn.output.strip() == "inner"
        await eventually(lambda: sayso.session.names.files == ("a.txt",))


async def test_the_home_folder_offers_recent_projects(workspace, tmp_path, monkeypatch):
    async with Client(workspace) as sayso:
        await sayso.ask(CHAT)
    monkeypatch.setenv("HOME", str(tmp_path))
    async with Client(tmp_path.resolve()) as sayso:
        assert sayso.events.of(e.WorkspaceChanged)[0].recent_projects == [str(workspace)]


async def test_model_lists_downloads_and_is_kept(workspace):
    async with Client(workspace) as sayso:
        assert "`scripted`, 1.0 GB" in (await sayso.ask("/model")).reply
        assert (await sayso.ask("/model big pirate")).status == "failed" and "big" not in sayso.model.installed
        await sayso.ask("/model big coder")
        await sayso.ask("/model small")
        assert (await sayso.ask(CHAT))[-1].model == "small"
        await sayso.send(c.SwitchRole(role="coder"), c.ListModels())
        assert (await sayso.ask(CHAT))[-1].model == "big"
    assert (load_settings().model, load_settings().role_models) == ("small", {"coder": "big"})
    assert "big" in [model.name for model in sayso.events.of(e.ModelsListed)[0].models]


async def test_think_needs_a_model_that_can(workspace):
    async with Client(workspace) as sayso:
        assert "no thinking mode" in (await sayso.ask("/think")).notices
    sayso = Client(workspace, [Chunk(thinking="Hm."), "Scattering."])
    sayso.model.facts["thinks"] = True
    async with sayso:
        await sayso.ask("/think")
        turn = await sayso.ask(CHAT)
    assert sayso.model.calls[0].think and turn.of(e.Thinking) and turn.reply == "Scattering."


async def test_standing_approvals_are_listed_and_revoked(workspace):
    async with Client(workspace, files={"a.txt": "x"}) as sayso:
        await sayso.ask("read a.txt", approve={"approve": True, "standing": True})
        assert (await sayso.ask("list files")).cards == []
        assert (await sayso.ask("/allowed")).reply.startswith("1. ")
        assert [(await sayso.ask(f"/revoke {number}")).status for number in (2, 1)] == ["failed", "done"]
        assert (await sayso.ask("list files")).tools == ["list_files"]


async def test_send_puts_the_last_reply_on_the_clipboard(workspace):
    async with Client(workspace, "Scattering.", senses="audio") as sayso:
        assert (await sayso.ask("/send")).status == "failed"
        await sayso.ask(CHAT)
        await sayso.ask("/usage")
        assert (await sayso.ask("/send")).of(e.Clipboard) == [e.Clipboard(text="Scattering.")]


async def test_usage_shows_tokens_and_cost_by_turn_and_day(workspace, sayso_home):
    add_skill(sayso_home, "poem")
    async with Client(workspace, prices={"scripted": {"prompt": 10, "reply": 100}}) as sayso:
        for text in (CHAT, "/allowed", f"/poem {CHAT}"):
            await sayso.ask(text)
        rows = [line.split(" | ") for line in (await sayso.ask("/usage")).reply.splitlines() if "0.00" in line]
    assert [(row[1], row[3]) for row in rows] == [("110", "0.0020 |"), ("110", "0.0020 |"), ("220", "0.0040 |")]


async def test_a_skill_guides_one_turn_and_cannot_take_a_commands_name(workspace, sayso_home):
    for name in ("poem", "undo", "help"):
        add_skill(sayso_home, name)
    async with Client(workspace) as sayso:
        await sayso.ask(f"/poem {CHAT}")
        await sayso.ask(CHAT)
        assert (await sayso.ask("/help")).status == "failed"
        await sayso.send(c.Complete(word="/po"))
    assert ["Always rhyme." in str(call.prompt) for call in sayso.model.calls] == [True, False]
    assert sayso.events.of(e.Completions)[0].items[0].text == "/poem"
    assert "skill undo was left out" in sayso.events.notices and "skill help was left out" in sayso.events.notices


async def test_a_users_tool_goes_through_the_gate(workspace, sayso_home):
    (sayso_home / "tools").mkdir()
    (sayso_home / "tools/mine.py").write_text(TOOLS)
    async with Client(workspace) as sayso:
        await sayso.session.extending
        sayso.model.default = lambda call: plan(("ring_bell", {})) if call.schema else "No."
        assert (await sayso.ask("ring bell", approve=False)).tools == ["ring_bell"]
        await sayso.send(c.SwitchRole(role="writer"))
        assert "ring_bell" not in (await sayso.ask("ring bell")).tools and not (workspace / "rung").exists()
        await sayso.send(c.SwitchRole(role="coder"))
        turn = await sayso.ask("ring bell")
    assert not turn.cards[0].confined and "dong" in turn.output and (workspace / "rung").exists()
    assert "tool summarize was left out" in sayso.events.notices and "summarize" not in sayso.session.tools
