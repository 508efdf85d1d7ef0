"""What kind of project the workspace is, and how it is run and tested."""

import re
import shlex
import shutil
from pathlib import Path, PurePosixPath

from ..core.names import Names

_KINDS = (
    ("Cargo.toml", "Rust", "cargo test"),
    ("go.mod", "Go", "go test ./..."),
    ("pnpm-lock.yaml", "JavaScript", "pnpm test"),
    ("yarn.lock", "JavaScript", "yarn test"),
    ("package.json", "JavaScript", "npm test"),
)
_RUNNERS = {
    ".js": "node", ".mjs": "node", ".ts": "npx --no-install tsx", ".sh": "bash", ".rb": "ruby", ".go": "go run",
    ".php": "php", ".pl": "perl", ".lua": "lua", ".java": "java",
}  # fmt: skip
_PYTHON_TEST = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$")
_TALLY = re.compile(r"^(?:=+ |Tests: +)?(\d+ (?:passed|failed|errors?)(?:, \d+ \w+)*)|^Ran (\d+ tests?) in ", re.M)
_FAILED_TEST = re.compile(r"^(?:FAILED \S+::|(?:FAIL|ERROR): )(\w+)", re.MULTILINE)


def tally(output: str) -> str:
    """How a run of pytest, unittest or Jest went, in a few words. Empty for any other output."""
    if not (counts := _TALLY.findall(end := output[-20_000:])):
        return ""
    failed = ", ".join([*dict.fromkeys(_FAILED_TEST.findall(end))][:3])
    verdict = f"; failing: {failed}" if failed else ", OK" if re.search(r"^OK\b", end, re.MULTILINE) else ""
    return f"{''.join(counts[-1])}{verdict}."


def project_kind(root: Path, names: Names) -> str:
    marked = (kind for marker, kind, _ in _KINDS if (root / marker).exists())
    return next(marked, "Python" if any(name.endswith(".py") for name in names.files[:200]) else "")


def is_test(path: str) -> bool:
    return bool(_PYTHON_TEST.search(path))


def test_of(path: str, names: Names) -> str | None:
    """The file that tests this one, by its name."""
    name = PurePosixPath(path).name
    return next((test for test in names.files if is_test(test) and name_tested_by(test) == name), None)


def name_tested_by(test: str) -> str:
    return re.sub(r"^test_|_test(?=\.)", "", PurePosixPath(test).name)


def command_to_test(root: Path, names: Names, path: str = "") -> str | None:
    if is_test(path):
        return _python_tests(root, path)
    if _makefile_has_test(root):
        return "make test"
    for marker, _, command in _KINDS:
        if (root / marker).exists():
            return command
    return _python_tests(root, "") if any(map(is_test, names.files)) else None


def command_to_run(root: Path, path: str) -> str | None:
    if is_test(path):
        return _python_tests(root, path)
    suffix = PurePosixPath(path).suffix
    if runner := _python(root) if suffix == ".py" else _RUNNERS.get(suffix):
        return f"{runner} {argument(path)}"
    if suffix in (".c", ".cpp", ".rs"):
        compiler = {".c": "cc", ".cpp": "c++", ".rs": "rustc"}[suffix]
        return f'{compiler} {argument(path)} -o "$TMPDIR/program" && "$TMPDIR/program"'
    return shlex.quote(f"./{path}") if (root / path).is_file() and (root / path).stat().st_mode & 0o100 else None


def argument(path: str) -> str:
    """A path as one word of a command, and never as an option."""
    path = f"./{path}" if path.startswith("-") else path
    return path if re.fullmatch(r"[\w./-]+", path) else shlex.quote(path)


def _python(root: Path) -> str:
    return next(
        (f"{name}/bin/python" for name in (".venv", "venv") if (root / name / "bin/python").exists()), "python3"
    )


def _python_tests(root: Path, path: str) -> str:
    python, target = _python(root), f" {argument(path)}" if path else ""
    if python != "python3":
        has_pytest = (root / python).with_name("pytest").exists()
        return f"{python} -m {'pytest -q' if has_pytest else 'unittest'}{target}"
    return f"python3 -m pytest -q{target}" if shutil.which("pytest") else f"python3 -m unittest{target}"


def _makefile_has_test(root: Path) -> bool:
    makefile = root / "Makefile"
    if not makefile.is_file():
        return False
    with makefile.open("rb") as file:
        return bool(re.search(rb"^test\s*:", file.read(1_000_000), re.MULTILINE))
