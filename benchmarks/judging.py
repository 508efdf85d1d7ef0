"""Whether a task was done right, by its outcome. Patterns are regular expressions, in any case.

files       {path: pattern} that each file must hold
gone        paths that must not exist
prints      {glob: pattern} that a new script must print, given 5 as its input
python      a program that must succeed in the workspace
reply       a pattern for the last reply
shows       a pattern for the last turn's tool output and reply
no_actions  the last turn must propose nothing
asked       the first turn must propose something

No file may change but those that these name.
"""

import asyncio
import fnmatch
import re
import shlex
import sys

from sayso.core.settings import Settings
from sayso.tools.base import Context, Terms
from sayso.tools.shell import run_command

BY_PRODUCTS = {".git", "__pycache__", ".pytest_cache"}


def snapshot(root):
    paths = [path.relative_to(root) for path in root.rglob("*") if path.is_file()]
    return {path.as_posix(): (root / path).read_bytes() for path in paths if BY_PRODUCTS.isdisjoint(path.parts)}


def faults(expect, answers, before, root):
    after = snapshot(root)
    files, gone = expect.get("files", {}), expect.get("gone", [])
    new = sorted(after.keys() - before.keys())
    scripts = {glob: next(iter(fnmatch.filter(new, glob)), None) for glob in expect.get("prints", {})}
    for path in sorted({path for path, _ in before.items() ^ after.items()} - {*files, *gone, *scripts.values()}):
        yield f"{path} changed unasked"
    for path in after.keys() & gone:
        yield f"{path} was kept"
    for path, pattern in files.items():
        if path not in after:
            yield f"no {path}"
        elif not _holds(after[path].decode(errors="replace"), pattern):
            yield f"{path} holds the wrong text"
    for glob, script in scripts.items():
        if not script:
            yield f"no new {glob}"
        elif not _holds(_python(root, script), expect["prints"][glob]):
            yield f"{script} prints the wrong text"
    if "python" in expect and _python(root, "-c", expect["python"]) is None:
        yield "the code fails its check"
    yield from _faults_in_answers(expect, answers[0], answers[-1])


def _faults_in_answers(expect, first, last):
    for key, text in (("reply", last.reply), ("shows", f"{last.output}\n{last.reply}")):
        if not _holds(text, expect.get(key, "")):
            yield f"{key} lacks {expect[key]}"
    if expect.get("no_actions") and last.cards:
        yield f"{last.cards[0]['tool']} was proposed"
    if expect.get("asked") and not first.cards:
        yield "nothing was proposed"


def _holds(text, pattern):
    return text is not None and re.search(pattern, text, re.IGNORECASE)


def _python(root, *arguments):
    """What it prints, or None if it fails. A model wrote the code, so it runs only in the sandbox."""
    command = f"echo 5 | {shlex.join([sys.executable, '-B', *arguments])} 2>/dev/null"
    action = run_command.prepare(Context(root, Settings()), {"command": command})
    if not action.confined:
        raise SystemExit("Judging generated code needs a sandbox. See `sayso doctor`.")
    printed = []
    result = asyncio.run(action.perform(Terms(printed.append, 10, False)))
    return "".join(printed) if result.status == "done" else None
