"""The user's own tools and skills, less those whose names Sayso already uses."""

import difflib
from collections.abc import Collection
from typing import Any

from ..core.events import Notice
from ..core.slash import SLASH_COMMANDS
from ..tools.extensions.load import load_extensions
from .performing import ABILITIES
from .session import Session


async def add_extensions(session: Session) -> None:
    extensions = session.extensions = await load_extensions(session.settings, session.emit)

    def leave_out(kind: str, added: dict[str, Any], taken: Collection[str]) -> None:
        for name in sorted(added.keys() & taken):
            del added[name]
            message = f"The {kind} {name} was left out. Sayso already uses that name."
            session.emit(Notice(level="warning", message=message))

    leave_out("tool", extensions.tools, ABILITIES)
    leave_out("skill", extensions.skills, [command.name for command in SLASH_COMMANDS])
    session.tools.update(extensions.tools)
    _report_unknown_names(session)


def _report_unknown_names(session: Session) -> None:
    """A misspelt name would leave a tool out of reach with no word of why."""
    known = {*session.tools, *ABILITIES, "web_search", "fetch_page"}
    mentions = [(f"role {name}", role.tools, known) for name, role in session.roles.items()]
    mentions += [(f"tool {name}", tool.roles, set(session.roles)) for name, tool in session.extensions.tools.items()]
    for owner, names, there in mentions:
        for name in sorted(set(names) - there):
            advice = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, there, 1))
            session.emit(Notice(level="warning", message=f"The {owner} names {name}, which is not there.{advice}"))
