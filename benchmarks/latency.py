"""Key release to the first card or reply word, beside the usual pipeline, for requests spoken into the bridge."""

import argparse
import itertools
import sys
import time
from dataclasses import dataclass
from statistics import geometric_mean, median

from . import usual
from .bridge import MODEL
from .everyday import share_right
from .measuring import duration, heading, row
from .saying import as_said, names_in, recording
from .tasks import Bench, add_task_options, load

# Nobody can tell a quicker answer from this one.
INSTANT_S = 0.25
# Between entering a workspace and starting to speak.
SETTLE_S = 1.5


@dataclass(frozen=True)
class Race:
    seconds: float
    usual_s: float
    right: bool

    @property
    def gain(self):
        """A wrong answer is no gain, however soon it comes."""
        ratio = max(self.usual_s, INSTANT_S) / max(self.seconds, INSTANT_S)
        return ratio if self.right else min(ratio, 1)


def race_heading(title):
    heading(title, "Right", "Sayso", "The usual pipeline", "Quicker, counting wrong as 1x")


def race_row(title, races):
    if races:
        sides = zip(*((race.seconds, race.usual_s) for race in races), strict=True)
        means = (duration(geometric_mean(max(seconds, INSTANT_S) for seconds in side)) for side in sides)
        right = f"{sum(race.right for race in races)} of {len(races)}"
        row(title, right, *means, f"{geometric_mean(race.gain for race in races):.2f}x")


def spread(tasks, count):
    """English requests of one turn, with the kinds taking turns, and evenly spaced within each kind."""
    kinds = {}
    for task in tasks:
        if task.language == "en" and len(task.say) == 1:
            kinds.setdefault(task.kind, []).append(task)
    turns = [task.kind for tasks in itertools.zip_longest(*kinds.values()) for task in tasks if task][:count]
    shares = {kind: turns.count(kind) for kind in kinds}
    return [kinds[kind][n * len(kinds[kind]) // share] for kind, share in shares.items() for n in range(share)]


def speaking(pcm):
    def ask(bridge, _):
        time.sleep(SETTLE_S)
        return bridge.say(pcm)

    return ask


def heard(answer):
    return next(event for event in answer.of("heard") if event["final"])


def account(result):
    answer = result.answers[0]
    stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in answer.ending["timings"].items())
    lines = [*result.task.say, heard(answer)["text"], f"{answer.first_result_s:.2f} s ({stages})", *result.faults]
    return "\n    ".join([result.task.id, *lines])


def stage_rows(answers, usual_stages):
    hearing = [heard(answer)["at"] - answer.asked_at for answer in answers]
    stages = {
        "Sayso: release to text": hearing,
        "Sayso: text to first result": [a.first_result_s - s for a, s in zip(answers, hearing, strict=True)],
        "Sayso: understanding, begun at the last pause": _timings(answers, "understand"),
        "Sayso: the language model in the whole turn, where it is called": _timings(answers, "model"),
        "Usual: release to text": [seconds for seconds, _ in usual_stages],
        "Usual: text to first result": [seconds for _, seconds in usual_stages],
    }
    heading("Stage", "Median", "Worst")
    for stage, times in stages.items():
        if times:
            row(stage, duration(median(times)), duration(max(times)))


def _timings(answers, stage):
    return [answer.ending["timings"][stage] for answer in answers if stage in answer.ending["timings"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_task_options(parser)
    parser.add_argument("--count", type=int, default=24, help="how many requests")
    options = parser.parse_args()
    if not (tasks := spread(load(options.folder, options.only), options.count)):
        parser.error("There is no English task of one turn to run.")
    known = names_in(options.folder / "workspace")
    recordings = [recording(as_said(task.say[0], known), number) for number, task in enumerate(tasks)]

    # One pass after another, so that no request finds its own words in the prompt cache, nor the other side's prompt.
    with Bench(options.folder) as bench:
        spoken = []
        for task, pcm in zip(tasks, recordings, strict=True):
            spoken.append(result := bench.attempt(task, speaking(pcm)))
            if not result.answers:
                sys.exit(f"{task.id}: {result.faults[0]}")
            if options.verbose:
                print(account(result), file=sys.stderr)
        typed = [bench.attempt(task) for task in tasks]
    usual_stages = usual.stages(recordings)

    answers = [result.answers[0] for result in spoken]
    races = [
        Race(answer.first_result_s, sum(stages), not result.faults)
        for answer, stages, result in zip(answers, usual_stages, spoken, strict=True)
    ]
    race_heading(f"Release to first result, geometric mean: {MODEL}")
    race_row("All requests", races)
    calls_model = ["model" in answer.ending["timings"] for answer in answers]
    race_row("Those that call the language model", list(itertools.compress(races, calls_model)))
    stage_rows(answers, usual_stages)
    heading("The same requests", "Spoken", "Typed")
    row("Done right", share_right(spoken), share_right(typed))


if __name__ == "__main__":
    main()
