"""Run one with `python -m benchmarks.NAME`, or all with `python -m benchmarks`, from the top of the repository."""

import sys
from pathlib import Path

# The terminal, the microphone and the voices are the tests' own.
sys.path.append(str(Path(__file__).parents[1] / "tests"))
