"""Adding a test to a Python file of tests, where it will be found and can run."""

import re
import textwrap
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from .definitions import definitions, with_definition


def first_test(text: str) -> str:
    """For a model to take its style from."""
    return next((textwrap.dedent(text[start:end]) for _, start, end in _tests(text)), "")


def with_test(text: str, code: str, homes: Callable[[str], list[str]]) -> str:
    """The new tests in `code` follow the last one, in its class if it has one. `homes` finds a function's files."""
    old = _tests(text)
    new = [textwrap.dedent(code[a:b]) for name, a, b in _tests(code) if name not in {name for name, _, _ in old}]
    if not old or not new:
        return with_definition(text, code, "python")
    _, start, end = old[-1]
    indent = " " * (len(text[start:end]) - len(text[start:end].lstrip(" ")))
    if indent:
        new = [re.sub(r"^(def \w+)\(\)", r"\1(self)", test, flags=re.MULTILINE) for test in new]
    gap = "\n" if indent else "\n\n"
    added = "".join(gap + textwrap.indent(test.rstrip() + "\n", indent) for test in new)
    imports = "".join(_imports(text, code, added, homes))
    first = re.search(r"^(?:import|from) (?!__future__)", text, re.MULTILINE)
    at = first.start() if first and first.start() < end else 0
    return text[:at] + imports + text[at:end].rstrip("\n") + "\n" + added + text[end:]


def _tests(text: str) -> list[tuple[str, int, int]]:
    return sorted((found for found in definitions(text) if found[0].startswith("test")), key=lambda found: found[1])


def _imports(text: str, code: str, added: str, homes: Callable[[str], list[str]]) -> Iterator[str]:
    """For each name that the file lacks: from where the workspace defines it, or else as the model wrote."""
    for name in dict.fromkeys(re.findall(r"(?<![.\w])(?<!def )([A-Za-z]\w*)[(.]", added)):
        if re.search(rf"\b{name}\b", text):
            continue
        modules = "|".join(re.escape(PurePosixPath(path).stem) for path in homes(name)) or "$^"
        known = re.search(rf"^from ((?:\w+\.)*(?:{modules})) import ", text, re.MULTILINE)
        written = re.search(rf"^(?:from (\S+) )?import .*\b{name}\b.*", code, re.MULTILINE)
        if source := (known and known[1]) or (written and written[1]):
            yield f"from {source} import {name}\n"
        elif written:
            yield f"{written[0]}\n"
