"""Everyday requests, typed into the real `sayso bridge` and judged by their outcome."""

import argparse
import sys

from .bridge import MODEL
from .measuring import heading, row
from .tasks import Bench, add_task_options, load


def score(folder, only="", *, templates=True):
    """A Result for each task, as it finishes. A task was done right when its `faults` are empty."""
    with Bench(folder, SAYSO_TEMPLATES=str(templates)) as bench:
        for task in load(folder, only):
            yield bench.attempt(task)


def share_right(results):
    right = sum(not result.faults for result in results)
    return f"{right} of {len(results)} ({right / len(results):.0%})" if results else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_task_options(parser)
    parser.add_argument("--no-templates", action="store_true", help="switch the sentence templates off")
    options = parser.parse_args()
    results = []
    for result in score(options.folder, options.only, templates=not options.no_templates):
        results.append(result)
        if options.verbose:
            print(result.task.id, *result.task.say, "→", "; ".join(result.faults) or "right", file=sys.stderr)

    heading(f"Done right: {MODEL}{', no templates' if options.no_templates else ''}", "English", "Chinese", "Both")
    kinds = {}
    for result in results:
        kinds.setdefault(result.task.kind, []).append(result)
    # A stretch of work is several requests, all of which must go right, so it is counted apart.
    work = kinds.pop("work", [])
    kinds |= {"all of these": [result for these in kinds.values() for result in these], "work": work}
    for kind, these in kinds.items():
        languages = ([result for result in these if result.task.language == language] for language in ("en", "zh"))
        row(kind, *map(share_right, (*languages, these)))


if __name__ == "__main__":
    main()
