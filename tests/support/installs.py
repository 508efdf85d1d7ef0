"""Sayso installed outside the checkout, borrowing this environment's dependencies."""

import subprocess
import sys
import sysconfig
from pathlib import Path


def install(source, environment):
    """Returns the `sayso` program."""
    python = environment / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source], check=True)
    # A plain path lends the dependencies without the hook that points at the checkout.
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = subprocess.check_output([python, "-P", "-c", "import sayso; print(sayso.__file__)"], text=True)
    assert Path(where).is_relative_to(packages)
    return environment / "bin" / "sayso"
