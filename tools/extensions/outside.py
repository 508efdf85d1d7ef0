"""The card for a tool whose code is not Sayso's, so that only its arguments can be previewed."""

import json
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import SaysoError
from ..base import Action, Context, Result, Terms, Tool

ROLES = ("assistant", "coder")

Call = Callable[[Path, dict[str, Any], Terms], Awaitable[Result]]


def outside_tool(
    name: str, description: str, schema: dict[str, Any], roles: Sequence[str], origin: str, call: Call
) -> Tool:
    def prepare(context: Context, arguments: dict[str, Any]) -> Action:
        _validate(name, schema, arguments)
        return Action(
            title=f"Use {name}",
            preview=json.dumps(arguments, ensure_ascii=False, indent=2),
            preview_kind="text",
            confined=False,
            perform=lambda terms: call(context.root, arguments, terms),
            notes=(f"From {origin}.", "Not confined: it can change any file of yours and use the network."),
            changes="workspace",
        )

    # What such a tool says about being read-only cannot be checked.
    return Tool(name, description, schema, changes=True, prepare=prepare, roles=tuple(roles))


def _validate(name: str, schema: dict[str, Any], arguments: dict[str, Any]) -> None:
    import jsonschema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        # With the default registry, a reference in the schema would be fetched from the network.
        jsonschema.validate(arguments, schema, registry=Registry[Any]())
    except jsonschema.ValidationError as error:
        raise SaysoError(f"{name} cannot take these arguments: {error.message}.") from error
    except (jsonschema.SchemaError, Unresolvable) as error:
        raise SaysoError(f"{name} describes its arguments wrongly.", "Tell its author.") from error
