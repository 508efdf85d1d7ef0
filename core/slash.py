"""The app commands, for completion, help and the manual."""

from typing import NamedTuple


class Slash(NamedTuple):
    name: str
    argument: str
    summary: str
    # Carried out by the full-screen app itself, not by the engine.
    app_only: bool = False


SLASH_COMMANDS = (
    Slash("undo", "[COUNT]", "Take back the last change, or several"),
    Slash("new", "", "Start a new conversation"),
    Slash("cd", "FOLDER", "Work in another folder"),
    Slash("model", "[NAME [ROLE]]", "List, switch or download models"),
    Slash("think", "", "Switch thinking on or off, where the model has it"),
    Slash("listen", "", "Switch hands-free listening on or off"),
    Slash("speak", "[install]", "Switch spoken replies on or off"),
    Slash("dictate", "[PANE]", "Send speech to the clipboard or a tmux pane, or stop"),
    Slash("send", "[PANE]", "Send the last reply to the clipboard or a tmux pane"),
    Slash("allowed", "", "List standing approvals"),
    Slash("revoke", "[NUMBER]", "Revoke one standing approval, or all"),
    Slash("usage", "", "Show tokens, time and cost"),
    Slash("history", "", "Browse past conversations", app_only=True),
    Slash("memory", "", "Browse what is remembered", app_only=True),
    Slash("settings", "", "Change settings", app_only=True),
    Slash("copy", "", "Copy the last output", app_only=True),
    Slash("help", "", "Show keys and commands", app_only=True),
    Slash("quit", "", "Leave", app_only=True),
)
