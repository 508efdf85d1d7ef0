from pathlib import Path

import pytest
from support.screen import running

from sayso.core import events
from sayso.core.commands import Complete, Interrupt, Submit, SwitchRole
from sayso.core.config import config_file, load_settings
from sayso.core.errors import SaysoError
from sayso.core.slash import SLASH_COMMANDS
from sayso.tui import clipboard
from sayso.tui.keymap import APP_ACTIONS, CARD_ACTIONS, FIXED_KEYS, Keymap


async def test_a_burst_keeps_its_order_and_pastes_keep_their_lines():
    async with running() as screen:
        await screen.press(*"ab", "backspace", *"c 你好", "ctrl+j")
        await screen.paste("one\r\ntwo\rthree")
        assert screen.sent == []
        await screen.press("enter", "enter")
        assert screen.sent == [Submit(text="ac 你好\none\ntwo\nthree")]


async def test_history_keeps_the_draft():
    async with running() as screen:
        await screen.feed(events.ConversationOpened(prompt_history=["old", "/undo"]))
        await screen.press(*"new", "enter", *"draft")
        seen = []
        for key in ["up"] * 4 + ["down"] * 3:
            await screen.press(key)
            seen.append(screen.main.prompt.text)
        assert seen == ["new", "/undo", "old", "old", "/undo", "new", "draft"]
        await screen.press("ctrl+c")
        assert screen.main.prompt.text == ""


async def test_tab_cycles_roles_and_follows_a_refusal():
    async with running() as screen:
        await screen.press("tab", "tab", "tab", "shift+tab")
        assert [command.role for command in screen.sent] == ["coder", "writer", "assistant", "writer"]
        await screen.feed(events.RoleNeeded(role="coder", text="run it"), events.TurnEnded(status="done"))
        assert "Tab switches to coder" in screen.text
        await screen.press("tab", "enter")
        assert screen.sent[-2:] == [SwitchRole(role="coder"), Submit(text="run it")]


async def test_paths_complete_and_a_late_answer_is_ignored():
    items = [events.Completion(text="@notes/"), events.Completion(text="@notes.md")]
    async with running() as screen:
        await screen.press(*"读一下@no")
        assert screen.sent[-1] == Complete(word="@no")
        await screen.feed(events.Completions(word="@n", items=items))
        assert "@notes.md" not in screen.text
        await screen.feed(events.Completions(word="@no", items=items))
        assert "@notes.md" in screen.text
        await screen.press("down", "tab")
        assert screen.main.prompt.text == "读一下@notes.md " and not screen.commands(SwitchRole)


async def test_commands_and_recent_projects_complete():
    async with running() as screen:
        await screen.feed(events.WorkspaceChanged(path="/", recent_projects=["/srv/a", "/srv/b c"]))
        assert "/srv/b c" in screen.text
        await screen.press(*"/und", "enter", *"/cd", "tab", "down", "enter", *"/cd /srv", "enter", "/", "escape")
        assert [command.text.strip() for command in screen.commands(Submit)] == ["/undo", "/cd /srv/b c", "/cd /srv"]
        assert not screen.commands(Interrupt) and "Take back" not in screen.text


async def test_panes_take_the_focus_in_turn_and_fill_the_screen():
    async with running() as screen:
        for pane in screen.main.panes:
            await screen.press("f6")
            assert screen.app.focused is pane
            await screen.press("ctrl+o")
            assert pane.size.height > 15 and pane.size.width > 70
            await screen.press("escape", *["f6"] * (screen.main.panes.index(pane) + 1))
        await screen.press("x")
        assert screen.app.focused is screen.main.prompt and screen.main.prompt.text == "x"
        assert screen.sent == []


async def test_the_single_keys(monkeypatch):
    given_to_tmux = []
    monkeypatch.setenv("TMUX", "somewhere")
    monkeypatch.setattr(clipboard, "_through_tmux", given_to_tmux.append)
    async with running() as screen:
        await screen.press("ctrl+s", "ctrl+y", "escape")
        assert screen.sent == [Submit(text="/speak"), Submit(text="/send"), Interrupt()]
        await screen.feed(events.Clipboard(text="你好\udce9"), events.ToolOutput(id="1", text="printed\x1b\n"))
        assert screen.app.clipboard == "你好?"
        await screen.until(lambda: given_to_tmux)
        await screen.press("f5")
        await screen.until(lambda: given_to_tmux == ["你好?", "printed␛\n"])
        await screen.press("f1")
        screen.hit("ctrl+q")
        await screen.until(lambda: screen.app.return_code == 0)


async def test_keys_can_be_rebound():
    async with running(keys={"speak": "f9", "help": "ctrl+g"}) as screen:
        await screen.press("ctrl+s", "f9")
        assert screen.sent == [Submit(text="/speak")] and "Ctrl+G help" in screen.text


async def test_a_wrong_key_is_reported_and_the_usual_keys_apply():
    async with running(keys={"aprove": "k"}) as screen:
        await screen.feed(events.ConversationOpened())
        assert "approve?" in screen.text and "F1 help" in screen.text


@pytest.mark.parametrize("entry", ['aprove = "k"', 'talk = "x"', 'approve = "n"', 'deny = "y"'])
async def test_a_wrong_key_in_the_file_is_reported_with_its_line(entry):
    config_file().write_text(f'face = true\n\n[keys]\nspeak = "f9"\n{entry}\n')
    async with running(size=(400, 24), keys=load_settings().keys) as screen:
        assert "config.toml, line 5: " in screen.text


@pytest.mark.parametrize(
    "keys", [{"approve": "enter"}, {"approve": " "}, {"approve": "n"}, {"talk": "x"}, {"quit": ""}]
)
def test_unsafe_or_clashing_keys_are_refused(keys):
    with pytest.raises(SaysoError):
        Keymap(keys)


def test_the_manual_lists_exactly_the_keys_and_commands():
    keymap = Keymap({})
    rows = [f"| {key} | | {summary} |" for key, summary in FIXED_KEYS]
    rows += [f"| {keymap.label(name)} | `{name}` | {summary} |" for name, _, summary in APP_ACTIONS + CARD_ACTIONS]
    rows += [f"| `{f'/{slash.name} {slash.argument}'.strip()}` | {slash.summary} |" for slash in SLASH_COMMANDS]
    manual = (Path(__file__).parents[2] / "docs/app.md").read_text(encoding="utf-8").splitlines()
    assert [row for row in manual if row.startswith("| ") and not row.startswith(("| Key |", "| Command |"))] == rows


async def test_a_shorter_history_that_comes_while_an_old_prompt_is_edited_loses_nothing():
    async with running() as screen:
        await screen.feed(events.ConversationOpened(prompt_history=["one", "two"]))
        await screen.press(*"draft", "up", "up", "!")
        await screen.feed(events.ConversationOpened(prompt_history=["other"]))
        assert screen.main.prompt.text == "one!"
        await screen.press("down", "down")
        assert screen.main.prompt.text == "draft"
