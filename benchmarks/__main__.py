"""Run every benchmark, or those named. Each also runs alone, with more options, as `python -m benchmarks.NAME`."""

import argparse
import subprocess
import sys
from pathlib import Path

NAMES = ("everyday", "latency", "keys", "doors", "screen", "files", "commands", "memory", "link", "hearing", "recall")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--speech", type=Path, metavar="FOLDER", help="recorded clips, which `hearing` needs")
    parser.add_argument("--conversations", type=Path, metavar="FOLDER", help="long conversations, which `recall` needs")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"There is no benchmark called {unknown.pop()}. Choose from {', '.join(NAMES)}.")
    data = {"hearing": [options.speech], "recall": [options.conversations]}
    failed = []
    for name in options.names or NAMES:
        print(f"\n## {name}", flush=True)
        if None in (arguments := data.get(name, [])):
            print("\nNot run: it needs a folder of data. See --help.", flush=True)
        # A process each, so that no benchmark inherits another's loaded models or environment.
        elif subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
