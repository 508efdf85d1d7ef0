from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.screen import card, running, turn

from sayso.core import events
from sayso.core.commands import LoadEarlier
from sayso.core.text import visible
from sayso.tui import transcript
from sayso.tui.blocks import Block, words
from sayso.tui.code import code_blocks
from sayso.tui.entries import Entries
from sayso.tui.palette import role_colour
from sayso.tui.reply import Reply

HOSTILE = "x[i] = y[j] [/b] [@click=app.quit]z \x1b]0;t\x07 \x9b \u202e"


def drawn(blocks, width=40):
    return [row.text.rstrip() for block in blocks for row in block.rows(width)]


def replied(*deltas):
    blocks = []
    reply = Reply(blocks)
    for delta in deltas:
        reply.feed(delta)
        drawn(reply.unsettled())
    reply.close()
    return blocks


def turns(numbers):
    return [event for number in numbers for event in turn(f"request {number}.", "reply")]


async def test_text_stays_text_everywhere():
    memory = events.MemoryEntry(id=1, text=HOSTILE, kind="fact", created=datetime(2025, 3, 4, 12))
    step = events.Step(id="1", tool=HOSTILE, arguments={"path": HOSTILE}, status="waiting")
    async with running((200, 50)) as screen:
        await screen.paste(HOSTILE)
        await screen.feed(
            events.RoleChanged(role=HOSTILE, roles=[HOSTILE]),
            events.WorkspaceChanged(path=HOSTILE),
            events.ModelChanged(model=HOSTILE, offsite=HOSTILE),
            events.TurnStarted(text=HOSTILE, role="coder"),
            events.Recalled(memories=[memory]),
            events.Plan(steps=[step]),
            events.Text(delta=HOSTILE),
            events.Notice(message=HOSTILE),
            events.Progress(label=HOSTILE),
            events.Queued(texts=[HOSTILE]),
            events.ToolStarted(id="1", tool="read_file", title=HOSTILE, path="a.py"),
            events.ToolOutput(id="1", text=HOSTILE),
            events.ToolFinished(id="1", status="done", summary=HOSTILE),
            card(title=HOSTILE, preview=HOSTILE, notes=[HOSTILE]),
        )
        assert visible(screen.text) == screen.text
        assert screen.text.count("x[i] = y[j] [/b]") >= 16
        assert "2025-03-04" in screen.text and "sends to" in screen.text


async def test_text_stays_text_in_a_toast_and_in_a_questions_title():
    async with running((200, 50)) as screen:
        screen.main.ask(HOSTILE, "", print)
        await screen.until(lambda: "x[i] = y[j] [/b]" in screen.text)
        await screen.feed(events.Notice(message=f"toast {HOSTILE}"))
        await screen.until(lambda: "toast x[i] = y[j] [/b]" in screen.text)
        assert visible(screen.text) == screen.text


def test_markdown_hides_nothing_and_opens_nothing():
    blocks = replied("[a](http://b.c) <b>List<T></b> &#27;[2J &#x202e; &#13; ![i](j)\n\n<div>\nkept\n</div>")
    text = "\n".join(drawn(blocks, 120))
    assert visible(text) == text
    assert all(part in text for part in ("a (http://b.c)", "<b>List<T></b>", "<U+202E>", "kept"))
    styles = [segment.style for block in blocks for row in block.rows(120) for segment in row if segment.style]
    assert not any(style.link or style.meta for style in styles)


def test_a_reply_reads_the_same_however_it_is_cut_up():
    source = "# Title\n\n1. one\n\n2. two\n\n```python\nif x:\n\n    **y\n```\nDone **now**."
    expected = ["", "  Title", "", "   1 one", "", "   2 two", "", "  │ if x:", "  │", "  │     **y", "", "  Done now."]
    assert drawn(replied(source)) == drawn(replied(*source)) == expected


@given(st.text("ab \n\t\r#*`>-|1.[]()&;好\x1b", max_size=60))
def test_any_reply_is_drawn_safely_and_fits(source):
    rows = [row for block in replied(source) for row in block.rows(30)]
    assert all(visible(row.text) == row.text and row.cell_length <= 30 for row in rows)


@given(st.text("ab \n'\"#$好\ufeff\r", max_size=80), st.sampled_from(["", "diff", "python", "bash", "no such"]))
def test_code_is_shown_whole(code, language):
    rows = [row for block in code_blocks(code, language) for row in block.rows(12)]
    shown = "".join(("" if row.text.startswith("↳") else "\n") + row.text[2:] for row in rows)
    assert shown.removeprefix("\n") == visible(code).removesuffix("\n")
    assert all(row.cell_length <= 12 for row in rows)


@pytest.mark.parametrize(
    "rows",
    [
        ["There is an ", "issue with ", "the tap."],
        ["+We ordered ", "two new ", "taps today"],
        ["+    indente", "d"],
        ["see https://", "example.org/", "a"],
        ["ok 今天下午", "开会 with ", "Siobhán"],
    ],
)
def test_lines_fold_at_spaces_but_chinese_and_long_tokens_anywhere(rows):
    assert [row.text[2:] for block in code_blocks("".join(rows)) for row in block.rows(14)] == rows


def test_a_reply_that_stops_inside_code_does_not_make_code_of_the_next():
    entries = Entries()
    for event in [*turn("one", "```python\nprint(1"), *turn("two", "Plain **words**.")]:
        entries.add(event)
    assert drawn(entries.blocks)[-1].strip() == "Plain words."


def test_chinese_wraps_between_characters_and_never_before_a_full_stop():
    assert drawn([Block(words("帮我 commit 一下这个文件。"))], 16) == ["帮我 commit 一下", "这个文件。"]
    assert drawn([Block(words("一二三四。"))], 8) == ["一二三", "四。"]


async def test_thinking_is_folded_until_asked_for():
    async with running() as screen:
        await screen.feed(events.Thinking(delta="let me "), events.Thinking(delta="see"), events.Text(delta="Yes."))
        assert "Thinking" in screen.text and "let me see" not in screen.text
        await screen.press("ctrl+t")
        assert "let me see" in screen.text


async def test_a_reopened_conversation_has_its_plan_output_and_status():
    step = events.Step(id="1", tool="run_command", arguments={"command": "make"}, status="failed")
    past = [events.TurnStarted(text="build", role="coder"), events.Plan(steps=[step]), card()]
    past += [events.ToolOutput(id="c1", text="no rule\r\n"), events.TurnEnded(status="interrupted")]
    async with running() as screen:
        assert "Try:" in screen.text
        await screen.feed(events.ConversationOpened(events=past, tokens=1234))
        assert all(part in screen.text for part in ("build", "Run command failed", "no rule ", "Stopped.", "1.2k"))
        assert "Try:" not in screen.text and screen.main.approvals.card is None
        await screen.feed(events.TurnEnded(status="done", timings={"total": 1.26}), events.ModelChanged(model="qwen"))
        assert "qwen" in screen.text and "1.3 s" in screen.text


async def test_earlier_turns_load_at_the_top_and_old_ones_leave(monkeypatch):
    monkeypatch.setattr(transcript, "KEPT_TURNS", 10)
    async with running() as screen:
        await screen.feed(events.ConversationOpened(events=turns(range(1990, 2000)), first_turn=1990))
        await screen.press(*["pageup"] * 5)
        assert screen.sent == [LoadEarlier(before=1990)]
        before = screen.main.transcript._view
        await screen.feed(events.ConversationOpened(events=turns(range(1980, 1990)), first_turn=1980, earlier=True))
        assert screen.main.transcript._view == before
        await screen.press("pageup")
        assert "request 1989." in screen.text
        await screen.feed(*turns(range(2000, 2100)))
        assert "request 2099." in screen.text and len(screen.main.transcript.blocks) == 20
        await screen.press("f6", "home")
        assert screen.sent[-1] == LoadEarlier(before=2090) and "request 2090." in screen.text


async def test_output_keeps_its_latest_lines_and_says_so():
    async with running(output_lines=100) as screen:
        for start in (0, 5000, 5060):
            text = "".join(f"row {number}\n" for number in range(start, start + (60 if start else 5000)))
            await screen.feed(events.ToolOutput(id="1", text=text))
            assert 70 <= len(drawn(screen.main.output.content())) <= 100
        assert "row 5119" in screen.text and "last 100 lines" in screen.text


@pytest.mark.parametrize("theme", ["auto", "light"])
async def test_no_color_leaves_no_colour_and_the_role_is_still_marked(monkeypatch, theme):
    monkeypatch.setenv("NO_COLOR", "1")
    async with running(theme=theme) as screen:
        await screen.feed(card(preview="+a\n-b", preview_kind="diff"))
        segments = [segment for row in screen.rows for segment in row if segment.style]
        assert all(colour is None or colour.is_default for _, s, _ in segments for colour in (s.color, s.bgcolor))
        assert [segment.text.strip() for segment in segments if segment.style.reverse] == ["assistant"]


async def test_a_tiny_terminal_does_not_crash_or_count_a_card_as_shown():
    async with running((12, 4)) as screen:
        await screen.feed(*turn("hi", "there"), card())
        assert screen.app.is_running and not screen.main.approvals.end_shown


def test_each_role_has_a_colour():
    assert len({role_colour(role) for role in ("assistant", "coder", "writer", "reviewer")}) == 4


async def test_how_a_turn_ended_is_said_once():
    async with running() as screen:
        await screen.feed(
            events.ToolFinished(id="1", status="done", summary="Created a.md"),
            events.Text(delta="Created a.md."),
            events.TurnEnded(status="done"),
            events.Text(delta="That needs the coder role."),
            events.TurnEnded(status="denied"),
        )
        assert screen.text.count("Created a.md") == 1 and "Denied" not in screen.text


@pytest.mark.parametrize(
    ("status", "summary", "after", "shown"),
    [
        ("done", "Ran ls a_b", events.Text(delta="\n\nRan `ls a_b`."), []),
        ("done", "Ran ls a…", events.Text(delta="Ran `ls a b c`.\n\nIt is empty."), ["It is empty."]),
        ("done", "Ran <U+202E>", events.Text(delta="Ran `\u202e`."), []),
        ("done", "Read a", events.Text(delta="Read a book."), ["Read a book."]),
        ("timed_out", "Out of time", events.Text(delta="That didn't work: Out of time."), []),
        ("interrupted", "Stopped", events.Notice(level="info", message="Stopped."), []),
    ],
)
def test_a_steps_summary_is_not_repeated_and_nothing_else_is_dropped(status, summary, after, shown):
    entries = Entries()
    for event in (events.ToolFinished(id="1", status=status, summary=summary), after, events.TurnEnded(status=status)):
        entries.add(event)
    assert [row[2:] for row in drawn(entries.blocks, 60) if row] == [summary, *shown]


def test_a_step_is_reported_once_in_chinese():
    entries = Entries()
    entries.add(events.ToolFinished(id="1", status="done", summary="Added to a.md"))
    entries.add(events.Text(delta="已添加到 `a.md`。"))
    assert [row for row in drawn(entries.blocks, 60) if row] == ["✓ 已添加到 a.md。"]


async def test_with_a_draft_the_other_talk_key_is_named():
    async with running() as screen:
        await screen.feed(events.Microphone(state="closed", name="usb"))
        assert "Enter sends" not in screen.text
        await screen.press("n")
        assert f"Enter sends · {screen.main.state.keymap.label('talk')} talks" in screen.text


async def test_the_welcome_offers_talking_only_with_a_microphone():
    async with running() as screen:
        assert "Press Space" in screen.text
        await screen.feed(events.Microphone(state="missing"))
        assert "Space" not in screen.text


async def test_a_first_start_in_the_home_folder_names_the_model_and_offers_cd():
    async with running(model="hub:owner/tiny") as screen:
        await screen.feed(events.WorkspaceChanged(path=str(Path.home())))
        assert "/cd" in screen.text and "tiny" in screen.text


async def test_output_that_is_cut_off_names_the_key_that_shows_it():
    async with running() as screen:
        started = events.ToolStarted(id="1", tool="read_file", title="Read a", path="a")
        await screen.feed(started, events.ToolOutput(id="1", text="".join(f"row {n}\n" for n in range(14))))
        assert "Ctrl+O shows more" in screen.text and "row 13" not in screen.text
        await screen.press("ctrl+o")
        assert "row 13" in screen.text


async def test_a_draft_keeps_its_backticks_but_not_the_fence_that_closes_it():
    async with running() as screen:
        await screen.feed(*(events.Drafting(step="1", path="a.md", delta=part) for part in ("a `", "b`", "\n", "```")))
        assert "a `b`" in screen.text and "```" not in screen.text


async def test_the_plan_gives_its_room_to_a_plain_reply():
    def plan(tool):
        return events.Plan(steps=[events.Step(id="1", tool=tool, arguments={}, status="running")])

    code = "def backwards(items: list[int]) -> list[int]:"
    async with running() as screen:
        await screen.feed(plan("reply"), events.Text(delta=f"```\n{code}\n```\n"))
        assert code in screen.text and "Reply" in screen.text
        await screen.feed(plan("run_command"))
        assert "Run command running" in screen.text


async def test_long_names_give_way_to_the_rest_of_the_status_line():
    async with running(model="hub:owner/a-model-with-a-long-name") as screen:
        microphone = events.Microphone(state="closed", name="Some Maker's USB Conference Microphone")
        await screen.feed(microphone, events.TurnEnded(status="done", conversation_tokens=1800, timings={"total": 1}))
        assert all(part in screen.rows[-1].text for part in ("a-model", "mic Some", "1.8k tokens · 1.0 s", "F1 help"))
        await screen.feed(events.ModelChanged(model="team", offsite="models.eu.example.com"))
        assert "sends to models.eu.example.com" in screen.text
