"""Getting a model server, a model and everything else that Sayso needs, asking on the terminal where it may."""

import asyncio
import hashlib
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import TypeVar

from ..agents.models.base import MissingModelError, NotInstalledError
from ..agents.models.catalog import COMPACT, HUB, usual_choice
from ..agents.models.installer import OLLAMA, install, ollama_prefix
from ..agents.models.library import Models
from ..core import folders
from ..core.config import save_setting
from ..core.downloads import fetch
from ..core.errors import SaysoError
from ..core.events import ModelEntry
from ..core.settings import Settings
from .console import report, tell
from .questions import choose_model, confirm

T = TypeVar("T")


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ensure_ready(settings: Settings) -> None:
    """Sets up on a first run. Any other fault is left for the engine, which reports it and carries on."""
    has_model = settings.model and (settings.server or _receipt(settings).exists())
    if not has_model and _run(_needs_set_up(settings)):
        set_up(settings, ask=can_ask(), save=not settings.model)
    elif settings.embedding_model == Settings.model_fields["embedding_model"].default:
        # Set-up was not needed, or was cut short. The engine fetches everything else that is missing, but not this.
        try:
            fetch(settings.embedding_model, report)
        except SaysoError as error:
            tell(str(error))


def set_up(settings: Settings, *, ask: bool, save: bool) -> list[SaysoError]:
    """Raises if there is no language model. Faults in the parts that Sayso can run without are told and returned."""
    return _run(_set_up(settings, ask, save))


def _run(work: Coroutine[None, None, T]) -> T:
    """Ctrl+C ends the process at once rather than wait for a download's thread. No step minds being cut short."""
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return asyncio.run(work)
    finally:
        signal.signal(signal.SIGINT, previous)


async def _set_up(settings: Settings, ask: bool, save: bool) -> list[SaysoError]:
    async with Models(settings, report) as models:
        entries = await _entries(models, ask)
        if settings.model:
            await models.ready(settings.model, download=True)
        elif ask:
            settings.model = await _get_chosen(models, entries)
        else:
            settings.model = await _get_usual(models, entries)
        if save:
            save_setting("model", settings.model)
        _receipt(settings).touch()
        steps = [lambda name=name: models.ready(name, download=True) for name in settings.role_models.values()]
        return [fault for step in [*steps, *_other_parts(settings)] if (fault := await _attempt(step))]


async def _needs_set_up(settings: Settings) -> bool:
    if not settings.model:
        return can_ask()
    try:
        async with Models(settings, report) as models:
            await models.ready(settings.model)
    except NotInstalledError:
        return can_ask()
    except MissingModelError:
        return settings.model.startswith(HUB) or (can_ask() and confirm(f"Download {settings.model}?"))
    except SaysoError:
        return False
    _receipt(settings).touch()
    return False


async def _entries(models: Models, ask: bool) -> list[ModelEntry]:
    try:
        return await models.listing()
    except NotInstalledError:
        question = f"Sayso runs its model with Ollama. Install it in {ollama_prefix()}? It needs no root."
        if ask and not confirm(question):
            raise SaysoError(
                "Sayso needs a model server.", "Install Ollama from ollama.com, or set SAYSO_SERVER to your team's."
            ) from None
    await install(OLLAMA, ollama_prefix(), report)
    return await models.listing()


async def _get_chosen(models: Models, entries: list[ModelEntry]) -> str:
    while True:
        name = choose_model(entries)
        if not await _attempt(lambda name=name: models.ready(name, download=True)):
            return name
        entries = [entry for entry in entries if entry.name != name]


async def _get_usual(models: Models, entries: list[ModelEntry]) -> str:
    usual = usual_choice(entries)
    if usual is None:
        return (await models.ready("")).name
    try:
        return (await models.ready(usual.name, download=True)).name
    except SaysoError as error:
        if usual.installed:
            raise
        tell(f"{error.problem} Using the compact model, {COMPACT.name}, instead.")
    return (await models.ready(COMPACT.name, download=True)).name


def _other_parts(settings: Settings) -> list[Callable[[], Awaitable[object]]]:
    from ..agents.understanding.prepare import prepare as prepare_understanding
    from ..memory.check import prepare as prepare_memory
    from ..voice.check import prepare as prepare_voice

    return [
        lambda: asyncio.to_thread(prepare_voice, settings, report),
        lambda: asyncio.to_thread(prepare_memory, settings, report),
        lambda: prepare_understanding(settings, report),
    ]


async def _attempt(step: Callable[[], Awaitable[object]]) -> SaysoError | None:
    try:
        await step()
    except SaysoError as error:
        tell(str(error))
        return error
    return None


def _receipt(settings: Settings) -> Path:
    """In the cache, with the models, so that it holds for every SAYSO_HOME."""
    return folders.cache() / f"ready-{hashlib.sha256(repr(settings.model).encode()).hexdigest()[:24]}"
