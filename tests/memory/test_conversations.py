from support.memories import ask, begin, card, end, tell, turn

from sayso.core import commands as c
from sayso.core import events as e


def plan(status):
    return e.Plan(steps=[e.Step(id="1", tool="create_file", arguments={}, status=status)])


async def test_the_workspaces_latest_conversation_reopens(open_memory, workspace, tmp_path):
    memory = open_memory()
    turn(memory, "first")
    memory.conversations.new("So far: nothing.")
    turn(memory, "make it", "Made it.", did="Create a.py", output="ok", role="coder")
    turn(open_memory(tmp_path), "elsewhere")

    conversations = open_memory().conversations
    opened = conversations.open()
    assert [event.type for event in opened.events] == [
        *("turn_started", "approval_requested", "approval_resolved", "tool_started"),
        *("tool_output", "tool_finished", "text", "turn_ended"),
    ]
    assert opened.events[-2].delta == "Made it."
    assert opened.prompt_history == ["first", "make it"]
    assert (conversations.summary, conversations.tokens, conversations.last_role()) == ("So far: nothing.", 15, "coder")
    assert conversations.recent_projects() == [str(tmp_path), str(workspace)]
    assert conversations.usage(1)[0][1:] == ("first", "m", e.Tokens(prompt=10, reply=5), 1.5)


async def test_a_turn_cut_short_comes_back_finished(open_memory):
    memory = open_memory()
    begin(memory, "make it")
    for event in (plan("pending"), plan("waiting"), card("c", "Create a.py")):
        memory.conversations.record(event)
    assert open_memory().conversations.open().events[1:] == [
        *(plan("waiting"), card("c", "Create a.py"), plan("interrupted")),
        *(e.ApprovalResolved(id="c", approved=False), e.TurnEnded(status="interrupted")),
    ]


async def test_long_conversations_load_in_pages(memory, emitted):
    for number in range(40):
        turn(memory, f"request {number}")
    assert memory.conversations.open().first_turn == 10
    await memory.answer(c.LoadEarlier(before=10))
    (page,) = emitted
    assert (page.earlier, page.first_turn, page.events[0].text, len(page.events)) == (True, 0, "request 0", 30)


async def test_what_was_recalled_is_replayed(memory):
    entry, _ = await tell(memory, "I live in Lisbon")
    await ask(memory, "where do I live?")
    assert e.Recalled(memories=[entry]) in memory.conversations.open().events


async def test_long_output_keeps_its_end_and_odd_text_is_stored(memory):
    turn(memory, "caf\udce9 \0", did="Run yes", output="y\n" * 100_000 + "the end")
    (stored,) = memory.history.turns(1)
    assert stored.text == "caf? \0"
    assert stored.actions[0].output.endswith("y\nthe end")
    assert len(stored.actions[0].output) == 20_000


async def test_slash_commands_are_no_memories(memory):
    begin(memory, "/new")
    memory.conversations.new()
    end(memory)
    assert memory.history.turns(1)[0].reply == "Done."
    assert memory.store.latest(None) == []


async def test_search_and_export(memory, emitted, workspace):
    turn(memory, "write a greeter", "写好了。", did="Create hello.py", output="```")
    memory.conversations.new()
    turn(memory, "explain tides")
    for query in ("", "HELLO.py", "写好", "100%"):
        await memory.answer(c.ListConversations(query=query))
    assert [[found.id for found in event.conversations] for event in emitted] == [[2, 1], [1], [1], []]
    await memory.answer(c.ExportConversation(id=1))
    (exported,) = workspace.iterdir()
    assert exported.read_text(encoding="utf-8").endswith(
        "> write a greeter\n\n**Create hello.py** (approved; done: Went well)\n\n````\n```\n````\n\n写好了。\n"
    )


async def test_a_conversation_deleted_elsewhere_goes_on_as_a_new_one(open_memory, emitted):
    memory = open_memory()
    begin(memory, "one")
    await open_memory().delete_conversation(1)
    memory.conversations.record(e.TurnEnded(status="done"))
    turn(memory, "two")
    assert [(entry.id, entry.title) for entry in memory.history.conversations()] == [(2, "two")]
    assert emitted == []


async def test_search_ignores_case_in_any_alphabet_and_in_common_words(memory):
    turn(memory, "write to Émile and Will in Москва")
    for query in ("Émile", "émile", "МОСКВА", "Will"):
        assert [found.id for found in memory.history.conversations(query)] == [1], query
    assert memory.history.conversations("\udce9") == []
