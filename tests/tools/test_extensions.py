import re
import sys
import tomllib
from pathlib import Path

import psutil
import pytest
from support.commands import perform

from sayso.agents.roles import load_roles
from sayso.core.errors import SaysoError
from sayso.core.settings import Settings
from sayso.tools.base import Context
from sayso.tools.extensions import servers
from sayso.tools.extensions.load import load_extensions

MANUAL = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
SERVER = '''
import os, anyio
from mcp.server.mcpserver import MCPServer
server = MCPServer("notes")

@server.tool()
async def find(word: str) -> str:
    """Find a note."""
    if word == "slow":
        await anyio.sleep(60)
    if word == "crash":
        os._exit(1)
    return f"{word} {os.environ['NOTES_TOKEN']} {os.environ.get('OTHER_TOKEN')} {1 / len(word)}"

server.run()
'''


def example(after):
    return re.search(rf"{re.escape(after)}.*?```\w+\n(.*?)```", MANUAL, re.DOTALL)[1]


def save(folder, name, text=None):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(example(f"`{name}`") if text is None else text)


async def load(**settings):
    notices = []
    extensions = await load_extensions(Settings(**settings), notices.append)
    return extensions, [notice.message for notice in notices]


def prepare(tool, root, **arguments):
    return tool.prepare(Context(root, Settings()), arguments)


async def test_nothing_comes_from_the_workspace(workspace, monkeypatch):
    save(workspace, "tools/words.py")
    save(workspace, "skills/changelog/SKILL.md")
    monkeypatch.chdir(workspace)
    extensions, notices = await load()
    assert (extensions.tools, extensions.skills, notices) == ({}, {}, [])


async def test_the_manual_s_tool_and_skill(sayso_home, workspace):
    save(sayso_home, "tools/words.py")
    save(sayso_home, "skills/changelog/SKILL.md")
    save(workspace, "a.txt", "one two 三")
    save(workspace, "pydantic.py", "raise SystemExit('loaded from the workspace')")
    extensions, notices = await load()
    skill, tool = extensions.skills["changelog"], extensions.tools["count_words"]
    assert notices == []
    assert (skill.description, skill.body[:5]) == ("Write a changelog entry or release notes", "Group")
    assert (tool.roles, tool.description) == (("assistant", "writer"), "Count the words in a text file.")
    action = prepare(tool, workspace, path="a.txt")
    assert not action.confined
    assert (await perform(action)).text == "3\n"
    failed = await perform(prepare(tool, workspace, path="missing"))
    assert (failed.status, failed.summary[:17]) == ("failed", "FileNotFoundError")
    assert "words.py" in failed.text and "host.py" not in failed.text and "runpy" not in failed.text
    with pytest.raises(SaysoError, match="cannot take"):
        prepare(tool, workspace, path=3)


def test_the_manual_s_role_and_tool_names(sayso_home):
    built_in = {name for role in load_roles(pytest.fail).values() for name in role.tools}
    table = MANUAL.partition("| Reading")[2].partition("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", table)) == built_in
    save(sayso_home, "roles/reviewer.toml")
    role = load_roles(pytest.fail)["reviewer"]
    assert "read_file" in role.tools
    assert role.tools < built_in


async def test_the_manual_s_entry_point(tmp_path, workspace, monkeypatch):
    [(group, points)] = tomllib.loads(example("an entry point"))["project"]["entry-points"].items()
    site = tmp_path / "site"
    save(site, "my_package/words.py", example("`tools/words.py`"))
    save(site, "my_package-1.dist-info/METADATA", "Name: my_package\nVersion: 1\n")
    save(site, "my_package-1.dist-info/entry_points.txt", f"[{group}]\nwords = {points['count_words']}\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    save(workspace, "a.txt", "one")
    extensions, _ = await load()
    assert (await perform(prepare(extensions.tools["count_words"], workspace, path="a.txt"))).text == "1\n"


async def test_broken_ones_are_named_and_the_rest_load(sayso_home, workspace, capfd):
    broken = {
        "tools/syntax.py": "def (",
        "tools/untyped.py": 'def f(x):\n    "Doc."',
        "tools/clash.py": 'def read_file(path: str):\n    "Doc."',
        "skills/bare/SKILL.md": "No front matter",
        "skills/yaml/SKILL.md": "---\nname: [\n---\n",
        "skills/nameless/SKILL.md": "---\ndescription: d\n---\n",
    }
    for name, text in broken.items():
        save(sayso_home, name, text)
    save(sayso_home, "tools/good.py", 'print("noise")\nasync def pair(n: int):\n    "Doc."\n    return [n, "好"]')
    extensions, notices = await load(web="searxng")
    assert set(extensions.tools) == {"pair", "fetch_page"}
    for name in (*broken, "Web search"):
        assert sum(name in notice for notice in notices) == 1
    assert any("syntax.py" in notice and "(line 1)" in notice for notice in notices)
    assert (await perform(prepare(extensions.tools["pair"], workspace, n=1))).text == 'noise\n[1,"好"]\n'
    assert capfd.readouterr() == ("", "")


async def test_the_manual_s_mcp_server(workspace, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", "given")
    monkeypatch.setenv("OTHER_TOKEN", "withheld")
    notes = tomllib.loads(example("## An MCP server"))["mcp"]["notes"]
    extensions, notices = await load(mcp={"notes": notes | {"command": sys.executable, "args": ["-c", SERVER]}})
    try:
        tool = extensions.tools["notes_find"]
        assert (notices, tool.roles, tool.description) == ([], ("assistant",), "Find a note.")
        assert (await perform(prepare(tool, workspace, word="slow"), deadline_s=0.1)).status == "timed_out"
        assert (await perform(prepare(tool, workspace, word=""))).status == "failed"
        assert (await perform(prepare(tool, workspace, word="好"))).text == "好 given None 1.0"
        for word in ("crash", "after"):
            with pytest.raises(SaysoError, match="MCP server notes"):
                await perform(prepare(tool, workspace, word=word))
    finally:
        await extensions.close()


async def test_mcp_servers_that_do_not_start(monkeypatch):
    before = set(psutil.Process().children())
    extensions, notices = await load(
        mcp={
            "missing": {"command": "/no/such/program"},
            "quits": {"command": "/bin/sh", "args": ["-c", "echo bad key $K >&2"], "env": {"K": "hunter2"}},
        }
    )
    await extensions.close()
    monkeypatch.setattr(servers, "START_SECONDS", 0.3)
    extensions, more = await load(mcp={"silent": {"command": "/bin/sh", "args": ["-c", "while read x; do :; done"]}})
    await extensions.close()
    notices += more
    assert sorted(notice.split()[3] for notice in notices) == ["missing", "quits", "silent"]
    assert "bad key …" in " ".join(notices)
    assert set(psutil.Process().children()) <= before
