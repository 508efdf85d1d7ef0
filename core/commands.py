"""What a client can ask of the engine. docs/bridge.md describes the JSON form."""

import json
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field, StrictBool

from .message import Message, tagged_union


class Command(Message):
    pass


Send = Callable[[Command], None]
# What the database can hold.
Number = Annotated[int, Field(ge=0, lt=2**63)]


def parse_command(line: str | bytes) -> Command:
    # Pydantic's own parser refuses the lone surrogates that JavaScript leaves when it cuts a string.
    return tagged_union(Command).validate_python(json.loads(line))


class Submit(Command):
    """Text exactly as typed at the prompt. It waits its turn if one is running."""

    type: Literal["submit"] = "submit"
    text: str
    # The words as they were heard, when the user reviewed them first; a corrected name is learned.
    heard: str | None = None


class Decide(Command):
    """The answer to a card. `edited` leads to a new card; `reason` goes with a denial."""

    type: Literal["decide"] = "decide"
    id: str
    approve: StrictBool
    edited: str | None = None
    reason: str = ""
    standing: StrictBool = False
    unconfined: StrictBool = False
    deadline_s: float | None = Field(default=None, gt=0, le=24 * 3600)


class SwitchRole(Command):
    type: Literal["switch_role"] = "switch_role"
    role: str


class Interrupt(Command):
    """Stop recording, speech and the running turn."""

    type: Literal["interrupt"] = "interrupt"


class NewConversation(Command):
    type: Literal["new_conversation"] = "new_conversation"


class ResumeConversation(Command):
    type: Literal["resume_conversation"] = "resume_conversation"
    id: Number


class Complete(Command):
    """Ask for completions of a word that starts with `@` or `/`."""

    type: Literal["complete"] = "complete"
    word: str


class ListModels(Command):
    type: Literal["list_models"] = "list_models"


class ReloadSettings(Command):
    """config.toml was changed."""

    type: Literal["reload_settings"] = "reload_settings"


class EarsCommand(Command):
    """Answered by the part that hears."""


class Audio(EarsCommand):
    type: Literal["audio"] = "audio"
    pcm: str


class AudioEnd(EarsCommand):
    type: Literal["audio_end"] = "audio_end"


class StartRecording(EarsCommand):
    """Open the microphone. `audio_end` closes it and starts the turn."""

    type: Literal["start_recording"] = "start_recording"


class Listen(EarsCommand):
    type: Literal["listen"] = "listen"
    on: StrictBool


class Meter(EarsCommand):
    """Report the microphone's level and keep nothing, to choose or check a device."""

    type: Literal["meter"] = "meter"
    on: StrictBool


class MemoryCommand(Command):
    """Answered by the part that remembers."""


class ListMemories(MemoryCommand):
    type: Literal["list_memories"] = "list_memories"
    query: str = ""
    kind: str | None = None


class EditMemory(MemoryCommand):
    type: Literal["edit_memory"] = "edit_memory"
    id: Number
    text: str


class ForgetMemory(MemoryCommand):
    type: Literal["forget_memory"] = "forget_memory"
    id: Number


class ListConversations(MemoryCommand):
    type: Literal["list_conversations"] = "list_conversations"
    query: str = ""


class ExportConversation(MemoryCommand):
    type: Literal["export_conversation"] = "export_conversation"
    id: Number


class DeleteConversation(MemoryCommand):
    type: Literal["delete_conversation"] = "delete_conversation"
    id: Number


class LoadEarlier(MemoryCommand):
    """Ask for the turns of the open conversation that come before turn number `before`."""

    type: Literal["load_earlier"] = "load_earlier"
    before: Number
