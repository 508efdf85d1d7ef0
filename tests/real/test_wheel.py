import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.installs import install

ROOT = Path(__file__).parents[2]
NOT_SHIPPED = {"tests", "benchmarks", "docs", "scripts", "laptop"}


@pytest.fixture(scope="module")
def sources():
    listed = subprocess.check_output(["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    return [Path(name) for name in listed.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def wheel(sources, tmp_path_factory):
    """Built from a copy, where nothing left by an earlier build can hide a gap."""
    copy = tmp_path_factory.mktemp("source")
    for path in sources:
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, copy / path)
    subprocess.run([sys.executable, "-P", "-m", "build", "--wheel"], cwd=copy, check=True)
    return next((copy / "dist").glob("*.whl"))


def test_the_wheel_holds_every_source_and_data_file(sources, wheel):
    layers = [path for path in sources if len(path.parts) > 1 and path.parts[0] not in NOT_SHIPPED]
    expected = {f"sayso/{path}" for path in layers if not path.parts[0].startswith(".")} | {"sayso/__init__.py"}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


def test_the_wheel_runs_outside_the_checkout(wheel, tmp_path, workspace, real_model):
    reply = subprocess.check_output(
        [install(wheel, tmp_path / "environment"), "run", "What is the capital of France?"],
        cwd=workspace,
        env=os.environ | {"SAYSO_MODEL": real_model},
        stdin=subprocess.DEVNULL,
        text=True,
    )
    assert "Paris" in reply
