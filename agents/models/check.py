"""The model server's part of `sayso doctor`."""

import asyncio

from ...core.checks import Check
from ...core.errors import SaysoError
from ...core.settings import Settings
from .base import Call, Turn, offsite_note
from .library import Models


def check(settings: Settings) -> list[Check]:
    return asyncio.run(_check(settings))


async def _check(settings: Settings) -> list[Check]:
    async with Models(settings, lambda event: None) as models:
        try:
            server = await models.server()
            await server.models()
        except SaysoError as error:
            return [Check("model server", False, error.problem, error.advice)]
        checks = [
            Check("model server", True, f"{'OpenAI-compatible' if settings.server else 'Ollama'}, {server.address}")
        ]
        for name in dict.fromkeys([settings.model, *settings.role_models.values()]):
            checks.append(await _try(models, name))
        return checks


async def _try(models: Models, name: str) -> Check:
    """Only a real call shows a model too large for memory, or an allowance that is used up."""
    try:
        model = await models.ready(name)
        async for _ in models.stream(model, Call([Turn("user", "Hello")], max_tokens=1)):
            pass
    except SaysoError as error:
        return Check("model", False, error.problem, error.advice)
    facts = (f"{model.name} answers", f"{model.context} tokens of context", offsite_note(model.offsite))
    return Check("model", True, ", ".join(filter(None, facts)))
