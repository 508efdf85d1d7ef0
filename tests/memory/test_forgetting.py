import pytest
from support.memories import ask, begin, card, end, files_holding, tell, turn

from sayso.core import commands as c
from sayso.core import events as e
from sayso.core.errors import SaysoError
from sayso.memory.database import Database


@pytest.mark.parametrize(
    ("fact", "question", "about", "traces"),
    [
        ("my locker word is quetzalcoatl", "what is my locker word?", "my locker word", ["quetzal"]),
        ("the door code is 90417x", "what is the door code?", "door code", ["90417"]),
        ("我的暗号是麒麟饕餮", "我的暗号是什么", "我的暗号", ["麒", "饕"]),
    ],
)
async def test_it_is_gone_from_every_file(open_memory, sayso_home, fact, question, about, traces):
    memory, other = open_memory(), open_memory()
    turn(memory, f"by the way, {fact}", f"Noted: {fact}", did="Read notes.txt", output=f"milk\n{fact}\neggs")
    await tell(memory, fact)
    await tell(memory, "my dentist is Dr. Wong")
    turn(memory, "say it again", fact.split()[-1][-12:])
    memory.conversations.new(summary=f"We spoke of lunch.\n{fact}")
    assert fact in await ask(memory, question, f"It's {fact[-12:].split()[-1]}!")
    for number in range(150):
        turn(other, f"filler number {number}")
    assert all(files_holding(sayso_home, trace) for trace in traces)

    begin(memory, f"forget that {fact}")
    assert [entry.text for entry in await memory.forget(about)] == [fact]
    end(memory, f"I have forgotten: {fact}")

    assert [files_holding(sayso_home, trace) for trace in traces] == [[]] * len(traces)
    assert memory.conversations.summary == "We spoke of lunch.\n[forgotten]"
    assert "milk\n[forgotten]\neggs" in memory.history.markdown(1)
    assert await ask(other, "who is my dentist?") == ["my dentist is Dr. Wong"]


async def test_each_line_of_a_long_fact_is_gone(memory, sayso_home):
    fact = "the safe stands behind the xylophone\nits key hangs under the quince tree\nok"
    turn(memory, "read notes.txt", did="Read notes.txt", output=f"milk\n{fact}")
    await tell(memory, fact)
    await memory.forget("xylophone safe")
    assert files_holding(sayso_home, "xylophone") == files_holding(sayso_home, "quince") == []
    assert "milk\n[forgotten]\n[forgotten]\nok" in memory.history.markdown(1)


async def test_only_what_clearly_matches_goes(memory):
    await tell(memory, "Tom's birthday is June 3")
    assert await memory.forget("Anna's birthday") == []
    assert await memory.forget("it all") == []
    await tell(memory, "Anna's birthday is June 3")
    await memory.forget("Anna's birthday")
    assert [entry.text for entry in memory.store.latest(None)] == ["Tom's birthday is June 3"]
    assert "Tom's birthday is June 3" in memory.history.markdown(1)


async def test_forget_that_means_the_fact_just_recalled(memory):
    await tell(memory, "my cat is called Biscuit")
    await tell(memory, "I live in Lisbon")
    await ask(memory, "what is my cat called?")
    assert [entry.text for entry in await memory.forget("")] == ["my cat is called Biscuit"]


async def test_something_said_in_passing_can_be_forgotten(memory, sayso_home):
    turn(memory, "I am seeing a xylographer, draft a thank-you", "Dear xylographer")
    assert len(await memory.forget("the xylographer")) == 1
    assert files_holding(sayso_home, "xylograph") == []


async def test_a_slight_turn_takes_nothing_else_with_it(memory):
    turn(memory, "run it", did="Run tests", output="all ok here")
    turn(memory, "ok")
    assert len(await memory.forget("")) == 1
    assert "all ok here" in memory.history.markdown(1)


async def test_a_deleted_conversation_leaves_its_facts_and_its_token_count(memory, sayso_home, emitted):
    turn(memory, "all about marzipan")
    await tell(memory, "I live in Lisbon")
    await memory.answer(c.DeleteConversation(id=1))
    assert files_holding(sayso_home, "marzipan") == []
    assert [entry.text for entry in memory.store.latest(None)] == ["I live in Lisbon"]
    assert len(memory.conversations.usage(1)) == 2
    assert [(type(event), event.events) for event in emitted] == [(e.ConversationOpened, [])]


async def test_secrets_are_masked_even_when_streamed_in_pieces(memory, sayso_home):
    key = "sk-" + "zq81Xv" * 5
    turn(memory, f"my key is {key}", f"Got {key}", did=f"Run curl {key}", output="DB_PASSWORD=hunter2")
    entry, _ = await tell(memory, "my wifi password is hunter2")
    assert entry.text == "my wifi password is [masked]"
    assert files_holding(sayso_home, "zq81") == files_holding(sayso_home, "hunter2") == []


async def test_private_mode_leaves_nothing(open_memory, sayso_home):
    memory = open_memory(private=True)
    memory.conversations.open()
    turn(memory, "hello")
    memory.set_persona("name", "Juno")
    with pytest.raises(SaysoError, match="private"):
        await memory.remember("hello")
    assert memory.persona() == {"name": "Juno"}
    assert list(sayso_home.iterdir()) == []


async def test_private_mode_still_recalls(open_memory, sayso_home):
    await tell(open_memory(), "I live in Lisbon")
    assert await ask(open_memory(private=True), "where do I live, marzipan?") == ["I live in Lisbon"]
    assert files_holding(sayso_home, "marzipan") == []


async def test_the_versions_that_it_corrected_go_with_it(memory, sayso_home):
    await tell(memory, "my dentist is Dr. Quillfeather")
    await ask(memory, "who is my dentist?", "Quillfeather, I believe.")
    await tell(memory, "my dentist is Dr. Marchbanks")
    await tell(memory, "my dentist is Dr. Okafor")
    assert files_holding(sayso_home, "quillfeather")
    assert [entry.text for entry in await memory.forget("my dentist")] == ["my dentist is Dr. Okafor"]
    assert [name for name in ("quillfeather", "marchbanks", "okafor") if files_holding(sayso_home, name)] == []


@pytest.mark.parametrize(("kind", "text"), [("fact", "..."), ("todo", "do it"), ("turn", "。")])
async def test_a_memory_with_no_telling_word_takes_nothing_else_with_it(memory, kind, text):
    turn(memory, "how do I run the tests?", "Use make.\n\nI can do it for you.", did="Run tests")
    before = memory.history.markdown(1), memory.store.latest(None)
    await memory.erase([memory.store.one(memory.store.add(text, kind, 0))])
    assert (memory.history.markdown(1), memory.store.latest(None)) == before


async def test_it_leaves_the_summary_even_if_the_files_cannot_be_compacted(memory, monkeypatch):
    def busy(_):
        raise SaysoError("Another program is reading memory.db.")

    await tell(memory, "my cat is called Biscuit")
    memory.conversations.new(summary="my cat is called Biscuit")
    monkeypatch.setattr(Database, "erase_deleted", busy)
    with pytest.raises(SaysoError, match="Another program"):
        await memory.forget("my cat")
    turn(memory, "hello")
    assert memory.history.summary(2) == "[forgotten]"


async def test_an_argument_named_as_a_password_or_key_is_masked(memory, sayso_home):
    arguments = {"user": "ann", "password": "hunter2 again", "login": {"api_key": "zq81Xv"}, "token": "the"}
    begin(memory, "log in")
    memory.conversations.record(e.Plan(steps=[e.Step(id="1", tool="log_in", arguments=arguments, status="waiting")]))
    memory.conversations.record(card("c", "Use log_in").model_copy(update={"arguments": arguments}))
    end(memory)
    assert files_holding(sayso_home, "hunter2") == files_holding(sayso_home, "zq81") == []
    stored = memory.history.turns(1)[0].events[2].arguments
    assert stored == arguments | {"password": "[masked]", "login": {"api_key": "[masked]"}}
