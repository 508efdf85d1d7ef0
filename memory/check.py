"""Memory's part in `sayso doctor` and `sayso setup`."""

import asyncio
from contextlib import closing

from ..core.checks import Check
from ..core.downloads import fetch
from ..core.errors import SaysoError
from ..core.events import Emit
from ..core.settings import Settings
from .client import HelperClient, model_folder
from .database import database_file, open_database


def prepare(settings: Settings, emit: Emit) -> None:
    if not model_folder(settings.embedding_model):
        fetch(settings.embedding_model, emit)


def check(settings: Settings) -> list[Check]:
    return [_check_database(settings), asyncio.run(_check_index(settings))]


def _check_database(settings: Settings) -> Check:
    try:
        with closing(open_database(settings)) as database:
            if (verdict := database.value("PRAGMA quick_check(1)")) != "ok":
                raise SaysoError(
                    f"{database_file()} is damaged: {verdict}.", "Restore it from a backup, or move it away."
                )
            count = database.value("SELECT count(*) FROM memories")
            return Check("Memory", True, f"{database_file()}, holding {count:,}")
    except SaysoError as error:
        return Check("Memory", False, error.problem, error.advice)


async def _check_index(settings: Settings) -> Check:
    helper = HelperClient(settings)
    try:
        await helper.start()
        backlog = await helper.advance()
    finally:
        await helper.close()
    if backlog is not None:
        waiting = f", {backlog:,} still to index" if backlog else ""
        return Check(
            "Memory index", True, f"{settings.embedding_model} in {settings.chroma_server or 'Chroma'}{waiting}"
        )
    fix = "Run `sayso setup`, and check the settings embedding_model and chroma_server."
    return Check("Memory index", False, helper.problem, fix)
