"""The app commands that the engine carries out. core/slash.py lists them."""

import difflib
from collections.abc import Awaitable, Callable

from ..core import events as e
from ..core.errors import SaysoError
from ..core.slash import SLASH_COMMANDS
from ..voice.delivery import deliver, find_pane
from .answering import answer
from .controls import Controls
from .phrases import as_code, as_text
from .steps import Step
from .turn import Turn
from .usage import check_budget, usage_report


async def run_slash(controls: Controls, turn: Turn, name: str, argument: str) -> e.TurnStatus:
    if name == "undo":
        return await answer(turn, [Step("undo", {"count": _number(argument)} if argument else {})])
    if name in _COMMANDS:
        turn.say(await _COMMANDS[name](controls, turn, argument))
        return "done"
    await turn.session.extended()
    skills = turn.session.extensions.skills
    if name in skills:
        check_budget(turn.session)
        turn.guidance, turn.text = skills[name].body, argument or skills[name].description
        return await answer(turn)
    if any(command.name == name for command in SLASH_COMMANDS):
        raise SaysoError(f"/{name} works only in the full-screen app.", "Run `sayso`.")
    nearest = difflib.get_close_matches(name[:64], [*(command.name for command in SLASH_COMMANDS), *skills], 1, 0)[0]
    raise SaysoError(f"There is no command /{name[:64]}.", f"Did you mean /{nearest}?")


def _number(argument: str) -> int:
    if not argument.isdecimal() or len(argument) > 6 or int(argument) < 1:
        raise SaysoError(f"{argument[:40]} is not a number from 1 up.")
    return int(argument)


async def _new(controls: Controls, turn: Turn, _: str) -> str:
    turn.afterwards = lambda: controls.show(turn.session.memory.conversations.new())
    return "A new conversation begins."


async def _cd(controls: Controls, turn: Turn, folder: str) -> str:
    if folder:
        await controls.change_workspace(folder)
        turn.afterwards = lambda: controls.enter_workspace(resume=True)
    return f"Working in {as_code(str(turn.session.root))}."


async def _model(controls: Controls, turn: Turn, argument: str) -> str:
    if argument:
        name, _, role = argument.partition(" ")
        await controls.choose_model(name, role.strip())
        return f"Using {as_code(name)}" + (f" for the {as_text(role.strip())}." if role else ".")
    return "\n".join(
        f"- {as_code(model.name)}"
        + (f", {model.size / 1e9:.1f} GB" if model.size else "")
        + ("" if model.installed else ", not downloaded")
        for model in await turn.session.models.listing()
    )


async def _think(_: Controls, turn: Turn, __: str) -> str:
    settings, model = turn.session.settings, await turn.model()
    if not model.thinks and not settings.think:
        raise SaysoError(f"{model.name} has no thinking mode.", "Choose a model that has one with /model.")
    settings.think = not settings.think
    return f"Thinking is {'on' if settings.think else 'off'}."


async def _listen(controls: Controls, turn: Turn, _: str) -> str:
    _need_a_client(controls)
    on = not controls.listening
    await controls.listen(on)
    return f"Listening for “{as_text(turn.session.settings.wake_word)}”." if on else "No longer listening."


async def _speak(controls: Controls, _: Turn, argument: str) -> str:
    if not (mouth := controls.mouth):
        raise SaysoError("Replies are spoken only in the full-screen app.", "Run `sayso`.")
    if argument == "install":
        await mouth.install()
    await controls.speak(on=argument == "install" or not mouth.on)
    return f"Spoken replies are {'on' if mouth.on else 'off'}."


async def _dictate(controls: Controls, _: Turn, pane: str) -> str:
    _need_a_client(controls)
    controls.dictate = await find_pane(pane) if pane else None if controls.dictate else "clipboard"
    controls.show_modes()
    if not controls.dictate:
        return "Dictation is off."
    return f"What you say now goes to {_place(controls.dictate)}. Type `/dictate` to stop."


async def _send(controls: Controls, turn: Turn, pane: str) -> str:
    if not (reply := turn.session.thread.last_reply):
        raise SaysoError("There is no reply to send yet.")
    if not pane:
        _need_a_client(controls)
    target = await find_pane(pane) if pane else controls.dictate or "clipboard"
    await deliver(reply, target, turn.emit)
    return f"Sent the last reply to {_place(target)}."


def _need_a_client(controls: Controls) -> None:
    if controls.senses == "text":
        raise SaysoError("`sayso run` has no microphone or clipboard.", "Run `sayso`, or `sayso dictate`.")


def _place(target: str) -> str:
    return "the clipboard" if target == "clipboard" else f"tmux pane {as_code(target)}"


async def _allowed(_: Controls, turn: Turn, __: str) -> str:
    standing = turn.session.gate.standing()
    return "\n".join(f"{n}. {as_text(what)}" for n, what in enumerate(standing, 1)) or "No standing approvals."


async def _revoke(_: Controls, turn: Turn, number: str) -> str:
    turn.session.gate.revoke(_number(number) - 1 if number else None)
    return "Revoked." if number else "Every standing approval is revoked."


async def _usage(_: Controls, turn: Turn, __: str) -> str:
    return usage_report(turn.session)


_COMMANDS: dict[str, Callable[[Controls, Turn, str], Awaitable[str]]] = {
    command.__name__.removeprefix("_"): command
    for command in (_new, _cd, _model, _think, _listen, _speak, _dictate, _send, _allowed, _revoke, _usage)
}
