"""Adding a test to a Python file of tests, where it will be found and can run."""

import builtins
import re
import textwrap

from .definitions import definitions, with_definition


def first_test(text: str) -> str:
    """For a model to take its style from."""
    return next((textwrap.dedent(text[start:end]) for _, start, end in _tests(text)), "")


def with_test(text: str, code: str, module: str) -> str:
    """The new tests in `code` follow the last one, in its class if it has one. `module` is the one under test."""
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
    return _importing(text[:end].rstrip("\n") + "\n" + added + text[end:], added, module)


def _tests(text: str) -> list[tuple[str, int, int]]:
    return sorted((found for found in definitions(text) if found[0].startswith("test")), key=lambda found: found[1])


def _importing(text: str, added: str, module: str) -> str:
    """What the new test calls, and the file has nowhere else, is taken to come from the module."""
    rest = text.replace(added, "")
    called = dict.fromkeys(re.findall(r"(?<![.\w])(?<!def )([A-Za-z]\w*)\(", added))
    missing = "".join(
        f", {name}" for name in called if not hasattr(builtins, name) and not re.search(rf"\b{name}\b", rest)
    )
    return re.sub(
        rf"^from (?:\w+\.)*{re.escape(module)} import [\w, ]+$", rf"\g<0>{missing}", text, count=1, flags=re.M
    )
