"""What `sayso doctor` learns about one part."""

from typing import NamedTuple


class Check(NamedTuple):
    part: str
    ok: bool
    found: str
    fix: str = ""
