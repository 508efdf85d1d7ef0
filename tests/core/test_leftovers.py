import fcntl
import os

from sayso.core import folders
from sayso.core.leftovers import clear_leftovers
from sayso.tools.confinement.policy import policy_for


def test_only_what_is_old_and_unused_is_cleared(monkeypatch, tmp_path, workspace):
    root = tmp_path / "kept"
    monkeypatch.setattr(folders, "sockets", lambda: root)
    monkeypatch.setattr(folders, "cache", lambda: root)
    policy = policy_for(workspace)
    for name in ("tmp-old/a", "commands/old/sealed/a", "ollama-1.lease", "ollama-2.lease", "memory-a.lock", "other/a"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    (root / "commands/old/sealed").chmod(0o500)
    (root / "tmp-old/link").symlink_to(root / "other")
    for path in root.rglob("*"):
        os.utime(path, (0, 0))
    policy_for(workspace)
    with (root / "ollama-2.lease").open() as held:
        fcntl.flock(held, fcntl.LOCK_SH)
        clear_leftovers()
    kept = {policy.temporary, policy.cache, *(root / n for n in ("commands", "ollama-2.lease", "other", "other/a"))}
    assert set(root.rglob("*")) == kept
