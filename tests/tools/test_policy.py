"""The rules that the sandboxes are given."""

import re
from pathlib import Path

import pytest
from support.commands import move_home, prepare
from support.gates import fill

from sayso.tools.confinement import git, sandbox
from sayso.tools.confinement.bubblewrap import Bubblewrap
from sayso.tools.confinement.environment import confined_environment
from sayso.tools.confinement.landlock import Landlock
from sayso.tools.confinement.policy import policy_for
from sayso.tools.confinement.seatbelt import Seatbelt
from sayso.tools.protected import is_protected, is_secret, is_write_protected
from sayso.tools.repository import Repository, find_repository

REPOSITORY = Repository(Path("/top"), Path("/top/.git"), Path("/top/.git"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    return move_home(monkeypatch, tmp_path / 'my "home")')


def test_protected_paths(home, sayso_home, workspace):
    (workspace / "link").symlink_to(home / ".ssh")
    for path in (home / ".ssh/new", home / ".AWS", sayso_home / "config.toml", workspace / "link/id"):
        assert is_protected(path)
        assert is_write_protected(path)
    for path in (home / ".bashrc", workspace / ".git", workspace / "a/.GIT/config"):
        assert not is_protected(path)
        assert is_write_protected(path)
    for path in (home, home / ".sshfs", workspace / ".bashrc", workspace / ".gitignore"):
        assert not is_write_protected(path)


def test_secret_files(workspace):
    (workspace / "link").symlink_to(".env")
    assert all(is_secret(workspace / name) for name in (".env", ".env.local", "tls.KEY", "id_ed25519", "link"))
    assert not any(is_secret(workspace / name) for name in (".env.example", "id_ed25519.pub", "secrets.py", "keys.md"))


@pytest.mark.parametrize(
    "command", ["git add .", "git add *.py; git status\n", 'git add -A && git commit -m \'a; $b\' -m "c\n\\"d\\""']
)
def test_plain_git_gets_the_git_folder(command):
    assert git.needed_by(command, REPOSITORY) == (REPOSITORY.git,)


@pytest.mark.parametrize(
    "command",
    [
        "git status",
        "git config a.b c",
        "git -c a.b=c commit",
        "A=b git commit",
        "git add . && make",
        "git add .\nmake",
        "git add . & make",
        "git add . | cat",
        "git add . > .git/HEAD",
        'git commit -m "$(make)"',
        "git commit -m `make`",
        "git add <(make)",
        "git add #'\nmake\n#'",
        "git add " + "a " * 20_000 + "$",
    ],
    ids=lambda command: command[:30],
)
def test_anything_else_does_not(command):
    assert git.needed_by(command, REPOSITORY) == ()


def test_a_confined_command_gets_only_known_variables(monkeypatch):
    given = {"PYENV_VERSION": "3.12", "JAVA_HOME": "/jdk", "ODD": "x", "CONDA_TOKEN": "x", "A_HOME": "pg://a:b@c"}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert confined_environment(Path("/t"), Path("/c")).keys() & given.keys() == {"PYENV_VERSION", "JAVA_HOME"}


def test_go_and_npm_are_given_a_cache_that_they_can_write(monkeypatch):
    monkeypatch.setenv("GOCACHE", "/elsewhere")
    given = confined_environment(Path("/t"), Path("/c"))
    assert (given["GOCACHE"], given["npm_config_cache"]) == ("/c/go-build", "/c/npm")


@pytest.mark.parametrize("abi", [2, 4, 9])
def test_landlock_is_never_called_confined(workspace, monkeypatch, abi):
    monkeypatch.setattr(sandbox, "choose", lambda: sandbox.Choice(Landlock(abi)))
    action = prepare(workspace, "ls")
    assert (action.confined, action.standing, action.can_unconfine) == (False, None, True)
    assert ("empty files" in " ".join(action.notes)) == (abi == 2)
    assert "cannot protect .git" in " ".join(action.notes)
    assert ("cannot open any socket" in " ".join(action.notes)) == (abi < 9)


def test_a_standing_approval_covers_one_exact_command(workspace, monkeypatch):
    monkeypatch.setattr(sandbox, "choose", lambda: sandbox.Choice(Bubblewrap("bwrap", 0)))
    commands = ["ls", "ls; rm x", "ls\nrm x", "ls\nrm y", "ls" + " " * 99 + "a", "ls" + " " * 99 + "b"]
    assert len({prepare(workspace, command).standing for command in commands * 2}) == len(commands)


def test_a_sandbox_that_confines_nothing_fails_the_probe():
    class Hollow:
        def wrap(self, policy):
            return []

    assert sandbox.probe(Hollow()) == "it let a trial command out"


def test_the_seatbelt_profile(home):
    (home / ".git").mkdir()
    (home / ".config/gh").mkdir(parents=True)
    policy = policy_for(home)
    program, _, profile, *definitions, _ = Seatbelt().wrap(policy)
    paths = dict(definition.removeprefix("-D").split("=", 1) for definition in definitions)
    rules = {
        line[1:].partition(" (")[0]: {Path(paths[name]) for name in re.findall(r'param "(\w+)"', line)}
        for line in profile.splitlines()
        if "param" in line
    }
    assert program == "/usr/bin/sandbox-exec"
    assert profile.startswith("(version 1)\n(deny default)")
    assert profile.count("(") == profile.count(")")
    assert str(home) not in profile
    assert list(rules)[:2] == ["allow file-write*", "deny file-write*"]
    assert rules["allow file-write*"] == {home}
    assert {home / ".git", home / ".zshrc", home / ".ssh"} <= rules["deny file-write*"]
    assert home / ".config" in rules["deny file-write-unlink"]
    assert home / ".ssh" in rules["deny file-read-data"]
    assert [paths for action, paths in rules.items() if "network" in action] == [{policy.temporary}]


@pytest.mark.parametrize("place", ["top/sub", "tree"])
def test_a_git_folder_outside_the_workspace_is_opened_only_to_plain_git_and_never_its_controls(workspace, place):
    common, root = workspace / "top/.git", workspace / place
    fill(common, dict.fromkeys(["HEAD", "objects/x", "modules/lib/config", "worktrees/tree/HEAD"], ""))
    fill(common, {"worktrees/tree/commondir": "../..", "config": "[include]\npath = more\n"})
    fill(workspace, {"top/sub/a": "", "tree/.git": f"gitdir: {common}/worktrees/tree"})
    assert policy_for(root).writable == (root,)
    policy = policy_for(root, git.needed_by("git commit", find_repository(root)))
    assert common in policy.writable
    controls = ("hooks", "config", "more", "modules", "commondir", "worktrees/tree/commondir")
    assert {common / name for name in controls} <= set(policy.pinned)


@pytest.mark.parametrize("config", [".gitconfig", ".config/git/config"])
def test_hooks_named_in_the_user_s_own_git_settings_are_pinned(workspace, home, config):
    fill(workspace, dict.fromkeys([".git/HEAD", ".git/objects/x", ".githooks/pre-commit"], ""))
    fill(home, {config: "[core]\n\thooksPath = .githooks\n"})
    assert workspace / ".githooks" in policy_for(workspace).pinned
