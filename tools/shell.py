"""Running commands and Python snippets, confined."""

import asyncio
import hashlib
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from ..core.errors import SaysoError
from ..core.secrets import mask
from .base import Action, Context, Result, Terms, tool
from .confinement import git, sandbox
from .confinement.environment import confined_environment, unconfined_environment
from .confinement.policy import is_within, policy_for
from .confinement.process import Launch, run
from .confinement.programs import system_program
from .confinement.sandbox import Sandbox
from .protected import is_protected, is_write_protected
from .repository import find_repository

DEADLINE_SECONDS = 600
# Linux allows one argument 128 KiB.
MAX_BYTES = 120_000
_GIST_LENGTH = 60

_BLOCKED = re.compile(
    "Read-only file system|Operation not permitted|Network is unreachable|name resolution|not resolve host|EAI_AGAIN"
)


@tool(changes=True)
def run_command(context: Context, command: str) -> Action:
    """Run a shell command in the workspace."""
    _check(command, "command")
    bash = system_program("bash")
    repository = find_repository(context.root)
    granted = git.needed_by(command, repository) if repository else ()
    shell = [bash, "--norc"] if bash else ["/bin/sh"]
    return _action(context.root, [*shell, "-c", "--", command], granted, snippet=False)


@tool(changes=True)
def run_snippet(context: Context, code: str) -> Action:
    """Run Python code in the workspace without saving it."""
    _check(code, "code")
    python = "python3" if shutil.which("python3") else sys.executable
    return _action(context.root, [python, "-c", code], (), snippet=True)


def _check(source: str, kind: str) -> None:
    if not source.strip():
        raise SaysoError(f"There is no {kind} to run.")
    if re.search("[\0\ud800-\udfff]", source):
        raise SaysoError(f"The {kind} holds a null byte or broken text.", "Write it with an escape instead.")
    if len(source.encode()) > MAX_BYTES:
        raise SaysoError(f"The {kind} is longer than {MAX_BYTES:,} bytes.", "Save it as a file and run that.")


def _action(workspace: Path, program: list[str], granted: tuple[Path, ...], *, snippet: bool) -> Action:
    root = workspace.resolve()
    if is_write_protected(root) or any(map(is_protected, granted)):
        raise SaysoError("Commands cannot run in a protected folder.", "Move to another with /cd.")
    box, faults = sandbox.choose()
    beyond = [path for path in granted if not is_within(path, [root, *(set(granted) - {path})])]
    confined = bool(box and box.confines and not beyond)
    source = program[-1]
    gist = "Python code" if snippet else _gist(source)

    async def perform(terms: Terms) -> Result:
        used = None if terms.unconfined else box
        try:
            launch = await asyncio.to_thread(_launch, used, program, root, granted)
            result = await run(launch, terms)
        except OSError as error:
            raise SaysoError(f"Nothing ran: {error}.", "Check that the disk has room.") from error
        if result.status == "done":
            return replace(result, summary=f"Ran {gist}")
        if used and result.status == "failed" and _BLOCKED.search(result.text):
            return replace(result, summary=f"{result.summary}; it ran confined, which may be why")
        return result

    notes = (f"Runs in {root}.", *_promises(box, faults, root, granted, beyond))
    return Action(
        title="Run Python" if snippet else "Run a command",
        label=f"Run {gist}",
        preview=source,
        preview_kind="python" if snippet else "command",
        confined=confined,
        perform=perform,
        notes=notes,
        changes="workspace",
        basis=notes,
        editable="code" if snippet else "command",
        standing=f"this exact {'Python code' if snippet else 'command'}: {_named(source)}" if confined else None,
        can_unconfine=box is not None,
        deadline_s=DEADLINE_SECONDS,
    )


def _gist(source: str) -> str:
    """Its start, on one line. Keys are masked before the cut, which would hide what they are."""
    words = " ".join(mask(source).split())
    return words if len(words) <= _GIST_LENGTH else f"{words[:_GIST_LENGTH]}…"


def _named(source: str) -> str:
    """One short line that no other source shares."""
    gist = _gist(source)
    return source if gist == source else f"{gist:<{_GIST_LENGTH}} {hashlib.sha256(source.encode()).hexdigest()[:20]}"


def _promises(
    box: Sandbox | None, faults: tuple[str, ...], root: Path, granted: tuple[Path, ...], beyond: list[Path]
) -> list[str]:
    if box is None:
        return [f"Not confined: it can change any file of yours and use the network, as {'; '.join(faults)}."]
    places = ", ".join(["here", *(f"in {path}" for path in beyond)])
    gaps = box.gaps(root)
    notes = [
        f"Under {box.name}: writes only {places} and in its own temporary folder; no network or key stores.",
        *gaps,
    ]
    if granted and not gaps:
        notes.append("It may write in git's folder, but not its hooks or config.")
    return notes


def _launch(box: Sandbox | None, program: list[str], root: Path, granted: tuple[Path, ...]) -> Launch:
    if box is None:
        return Launch(program, root, unconfined_environment())
    policy = policy_for(root, granted)
    environment = confined_environment(policy.temporary, policy.cache)
    return Launch(program, root, environment, box.wrap(policy), policy.watched)
