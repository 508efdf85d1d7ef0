"""The shape that commands and events share."""

import functools
from collections.abc import Iterator
from typing import Annotated, Any, Union

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter


class Message(BaseModel):
    # Validators are built on first use, which keeps them out of the time to the first frame.
    model_config = ConfigDict(frozen=True, defer_build=True)


@functools.cache
def tagged_union(family: type[Message]) -> TypeAdapter[Any]:
    """A parser for every message of a family, told apart by `type`."""
    members = tuple(_members(family))
    return TypeAdapter[Any](Annotated[Union[members], Field(discriminator="type")])  # pyright: ignore  # noqa: UP007


def _members(family: type[Message]) -> Iterator[type[Message]]:
    for member in family.__subclasses__():
        if "type" in member.model_fields:
            yield member
        yield from _members(member)
