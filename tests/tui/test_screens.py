from datetime import datetime

from support.screen import running

from sayso.core import commands, events
from sayso.core.config import config_file, load_settings

WHEN = datetime(2025, 3, 4, 12)


async def test_memories_are_searched_edited_and_forgotten():
    memories = [events.MemoryEntry(id=id, text=f"[b]port {id}\x1b", kind="fact", created=WHEN) for id in (1, 2)]
    async with running() as screen:
        await screen.press("f3")
        await screen.press(*"port", "tab")
        assert screen.sent[-1] == commands.ListMemories(query="port", kind="fact")
        await screen.feed(events.MemoriesListed(query="port", memories=memories))
        assert "2025-03-04  fact        [b]port 1␛" in screen.text
        await screen.press("down", "enter")
        await screen.press("backspace", "0", "enter")
        assert screen.commands(commands.EditMemory) == [commands.EditMemory(id=2, text="[b]port 20")]
        await screen.press("ctrl+d", "ctrl+d", "ctrl+d", "escape")
        assert not screen.commands(commands.ForgetMemory)
        await screen.press("ctrl+d", "enter")
        assert screen.sent[-2:] == [commands.ForgetMemory(id=2), commands.ListMemories(query="port", kind="fact")]


async def test_conversations_are_exported_deleted_and_resumed():
    listed = [
        events.ConversationEntry(id=id, title=f"talk {id}", workspace="/a", updated=WHEN, turns=1, tokens=1)
        for id in range(100)
    ]
    async with running() as screen:
        await screen.press(*"/history", "enter")
        await screen.feed(events.ConversationsListed(query="", conversations=listed))
        assert "History · 1 of 100" in screen.text
        screen.sent.clear()
        await screen.press("ctrl+e", "down", "ctrl+d", "enter", *["pagedown"] * 5)
        await screen.feed(events.Notice(message="Wrote [b]a.md"))
        await screen.until(lambda: "talk 51" in screen.text and "Wrote [b]a.md" in screen.text)
        await screen.press("enter")
        assert screen.sent == [
            commands.ExportConversation(id=0),
            commands.DeleteConversation(id=1),
            commands.ListConversations(),
            commands.ResumeConversation(id=51),
        ]
        assert screen.app.screen is screen.main


async def test_bare_model_opens_the_picker():
    models = [events.ModelEntry(name=name, size=10**9, installed=True) for name in ("small", "large")]
    async with running() as screen:
        for keys in (["down", "enter"], ["tab"], [*"other:4b", "enter"]):
            await screen.press(*"/model", "enter")
            assert screen.sent[-1] == commands.ListModels()
            await screen.feed(events.ModelsListed(models=models))
            await screen.press(*keys)
        sent = [command.text for command in screen.commands(commands.Submit)]
        assert sent == ["/model large", "/model small assistant", "/model other:4b"]


async def test_settings_are_saved_and_take_effect():
    async with running() as screen:

        async def change(name, *typed):
            screen.sent.clear()
            await screen.press("ctrl+u", *name, "enter")
            if typed:
                await screen.press("ctrl+u", *typed, "enter")
            await screen.until(lambda: commands.ReloadSettings() in screen.sent)

        await screen.press("f4")
        await change("theme")
        await change("review")
        await change("wake_word", *"小蜻蜓")
        await change("words", *'["Sayso"]')
        await change("keys.speak", *"f9")
        saved = load_settings()
        assert (saved.theme, saved.review, saved.wake_word, saved.words) == ("dark", True, "小蜻蜓", ["Sayso"])
        await screen.press("escape", "f9")
        assert screen.app.theme == "dark" and screen.sent[-1] == commands.Submit(text="/speak")


async def test_a_wrong_setting_is_explained_and_not_saved():
    async with running() as screen:
        await screen.press("f4")
        await screen.press(*"output_lines", "enter")
        await screen.press("x", "enter")
        assert "Give a number" in screen.text
        await screen.press("ctrl+u", "1", "enter")
        await screen.until(lambda: "Not saved" in screen.text)
        assert not config_file().exists() and screen.sent == []


async def test_a_value_that_cannot_be_written_does_not_end_the_app():
    async with running() as screen:
        await screen.press("f4")
        await screen.press(*"words", "enter")
        await screen.press("ctrl+u")
        await screen.paste('["\\ud800"]')
        await screen.press("enter")
        await screen.until(lambda: "Not saved" in screen.text)
        assert not config_file().exists() and screen.sent == []


async def test_the_microphone_is_open_only_on_its_row():
    async with running() as screen:
        await screen.feed(events.Microphone(state="closed", name="usb", devices=["usb", "camera"]))
        await screen.press("f4")
        assert screen.sent == []
        await screen.press(*"microphone")
        await screen.feed(events.Level(level=1, speech=True))
        assert screen.sent == [commands.Meter(on=True)] and "▁█" in screen.text
        await screen.press("enter")
        await screen.until(lambda: commands.ReloadSettings() in screen.sent)
        await screen.press("escape")
        await screen.until(lambda: screen.sent[-1] == commands.Meter(on=False))
        assert load_settings().microphone == "usb"


async def test_help_scrolls_to_the_commands():
    async with running() as screen:
        await screen.press(*"/help", "enter")
        assert "Ctrl+R" in screen.text
        await screen.press("end")
        await screen.until(lambda: "/quit" in screen.text)
        await screen.press("escape")
        await screen.press("f2")
        assert "History" in screen.text


async def test_a_search_withdraws_a_deletion_so_that_another_row_is_not_deleted():
    memories = [events.MemoryEntry(id=id, text="a fact", kind="fact", created=WHEN) for id in (1, 2)]
    async with running() as screen:
        await screen.press("f3")
        await screen.feed(events.MemoriesListed(query="", memories=memories))
        await screen.press("down", "ctrl+d")
        assert "Delete this for good?" in screen.text
        await screen.press("x", "enter")
        assert not screen.commands(commands.ForgetMemory)
