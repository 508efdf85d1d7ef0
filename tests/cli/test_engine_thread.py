from support.memories import turn
from support.waiting import wait_until

from sayso.cli.engine_thread import EngineThread
from sayso.core import events as e
from sayso.core.commands import NewConversation
from sayso.core.settings import Settings
from sayso.memory.memory import Memory


async def test_the_last_conversation_comes_before_the_engine_and_only_once(workspace, ollama, monkeypatch):
    for name, value in (ollama.env | {"PULSE_SERVER": "unix:/dev/null"}).items():
        monkeypatch.setenv(name, value)
    memory = Memory(Settings(), workspace, print)
    turn(memory, "hello")
    await memory.close()
    events = []

    def opened():
        return [event.events[:1] for event in events if isinstance(event, e.ConversationOpened)]

    engine = EngineThread(Settings(), workspace, resume=True)
    engine.preview(events.append)
    assert opened() == [[e.TurnStarted(text="hello", role="assistant")]]
    engine.start(events.append)
    try:
        engine.send(NewConversation())
        wait_until(lambda: len(opened()) > 1, "the new conversation")
    finally:
        engine.stop()
    assert opened()[1:] == [[]]


def test_a_fault_in_the_preview_is_left_to_the_engine(workspace, monkeypatch):
    def fail(*_):
        raise KeyError("damaged")

    monkeypatch.setattr("sayso.memory.conversations.last_conversation", fail)
    events = []
    EngineThread(Settings(), workspace, resume=True).preview(events.append)
    assert events == []
