"""Timing things, and printing Markdown tables."""

import compileall
import statistics
import time
from pathlib import Path


def compile_source():
    """As pip does on installing. Where PYTHONDONTWRITEBYTECODE is set, a checkout is compiled at every start."""
    for package in Path(__file__).parents[1].glob("*/__init__.py"):
        compileall.compile_dir(package.parent, quiet=2)


def timed(work, *arguments, **options):
    """What the work returns, and the seconds that it took."""
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


def median_seconds(work, runs):
    return statistics.median(timed(work)[1] for _ in range(runs))


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def heading(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
