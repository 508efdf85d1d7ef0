"""Turns as the engine would record them, and a look at what is on disk."""

import subprocess
import sys

from sayso.core import events as e

GREP = """
import pathlib, sys
wanted = sys.stdin.buffer.read()
print(*(p.name for p in pathlib.Path(sys.argv[1]).rglob("*") if p.is_file() and wanted in p.read_bytes().lower()))
"""


def card(id, title, preview="", kind="diff"):
    return e.ApprovalRequested(
        id=id,
        step="1",
        tool="create_file",
        arguments={},
        title=title,
        preview=preview,
        preview_kind=kind,
        confined=True,
    )


def begin(memory, text, role="assistant"):
    memory.conversations.record(e.TurnStarted(text=text, role=role))


def end(memory, reply="Done.", did=None, output=""):
    record = memory.conversations.record
    if did:
        record(card("c", did))
        record(e.ApprovalResolved(id="c", approved=True))
        record(e.ToolStarted(id="c", tool="create_file", title=did))
        record(e.ToolOutput(id="c", text=output))
        record(e.ToolFinished(id="c", status="done", summary="Went well"))
    for start in range(0, len(reply), 3):
        record(e.Text(delta=reply[start : start + 3]))
    record(e.TurnEnded(status="done", model="m", tokens=e.Tokens(prompt=10, reply=5), timings={"total": 1.5}))


def turn(memory, text, reply="Done.", did=None, output="", role="assistant"):
    begin(memory, text, role)
    end(memory, reply, did, output)


async def tell(memory, fact, kind="fact"):
    begin(memory, f"remember that {fact}")
    result = await memory.remember(fact, kind)
    end(memory, f"I will remember: {fact}")
    return result


async def ask(memory, question, reply="Done.", asked=True):
    begin(memory, question)
    found = await memory.recall(question, asked=asked)
    memory.conversations.record(e.Recalled(memories=found))
    end(memory, reply)
    return [entry.text for entry in found]


def files_holding(folder, text):
    """Read by another process, because closing a file here would drop SQLite's locks on it."""
    found = subprocess.check_output([sys.executable, "-I", "-S", "-c", GREP, folder], input=text.lower().encode())
    return found.decode().split()
