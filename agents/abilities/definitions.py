"""The functions and classes in a Python file."""

import ast
import re

from .cleaning import parse_error


def definitions(text: str) -> list[tuple[str, int, int]]:
    """Each one's name and its place in the text."""
    if parse_error(text, "python"):
        return []
    starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text)]
    return [
        (
            node.name,
            starts[min([node.lineno, *(d.lineno for d in node.decorator_list)]) - 1],
            starts[node.end_lineno or 0],
        )
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    ]


def named_definition(text: str, request: str, pattern: str = r"(?<![a-z_]){}(?![a-z_]|\.py)") -> tuple[int, int] | None:
    """The place of the one whose name, as written or as spoken, the request has where `pattern` has {}."""
    named = [
        (-len(name), end - start, start, end)
        for name, start, end in definitions(text)
        if re.search(pattern.replace("{}", name.strip("_").replace("_", "[_ ]") or name), request, re.IGNORECASE)
    ]
    return min(named)[2:] if named else None


def with_definition(text: str, code: str, language: str) -> str:
    """The text with new code added. Models repeat the file around what they add, and that is left out."""
    if language == "python":
        known = {name for name, _, _ in definitions(text)}
        written = [(name, code[a:b]) for name, a, b in definitions(code) if not code[a].isspace()]
        new = [source for name, source in written if name not in known]
        if written and not new:
            return text
        imports = [line for line in re.findall(r"^(?:import|from) .*\n", code, re.MULTILINE) if line not in text]
        code = "\n\n".join(["".join(imports), *new] if imports else new) if new else code
        if main := re.search(r"^if __name__ ==", text, re.MULTILINE):
            return f"{text[: main.start()]}{code}\n\n{text[main.start() :]}"
    gap = "\n" * max(0, (3 if language == "python" else 2) - (len(text) - len(text.rstrip("\n"))))
    return text + gap * bool(text) + code


def with_a_call(code: str) -> str:
    """A program that only defines a function would do nothing when it is run."""
    *rest, last = ast.parse(code).body or [None]
    is_idle = all(isinstance(node, ast.FunctionDef | ast.Import | ast.ImportFrom) for node in rest)
    if not is_idle or not isinstance(last, ast.FunctionDef) or len(last.args.args) > len(last.args.defaults):
        return code
    returns = any(isinstance(node, ast.Return) and node.value for node in ast.walk(last))
    return f"{code}\n\n{f'print({last.name}())' if returns else f'{last.name}()'}\n"
