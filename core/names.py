"""The names in a workspace, which guide hearing, completion and planning."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Names:
    """Paths are relative to the workspace and use `/`; shallow ones come first."""

    files: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
