"""How often the live gate fails. `python -m tests.regression.simulation` prints the table in its manual."""

from bisect import bisect_left
from functools import cache

import numpy as np

from harness.regression.rules import no_drop


def fails(before, after, tasks, weights):
    before, after = ({(tasks[at], at): float(score) for at, score in enumerate(side)} for side in (before, after))
    return not no_drop(before, after, weights, tolerance=0.0, alpha=0.05).passed


@cache
def fewest_failing_losses(problems, gains):
    """With equal weights only the two counts matter, so the gate need not be asked in every trial."""

    def fails_with(losses):
        before, after = np.arange(problems) < losses, np.arange(problems) >= problems - gains
        return fails(before, after, ["task"] * problems, {"task": 1})

    return bisect_left(range(problems - gains + 1), True, lo=gains, key=fails_with)


def failure_rate(problems, flips, drop, trials=4000):
    """`flips` is the share of verdicts that differ between two runs of one system; `drop` is lost on top of them."""
    counts = np.random.default_rng(0).multinomial(problems, [flips / 2 + drop, flips / 2, 1 - flips - drop], trials)
    return np.mean([losses >= fewest_failing_losses(problems, gains) for losses, gains, _ in counts])


def detectable_drop(problems, flips):
    """The smallest, in tenths of a point, that fails the gate four times in five."""
    low, high = 0, 200
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if failure_rate(problems, flips, middle / 1000) >= 0.8 else (middle, high)
    return high / 10


def weighted_false_alarms(per_task, samples, trials):
    """Equal systems on 27 tasks weighted as BBH's are, with problems of every difficulty."""
    rng = np.random.default_rng(0)
    weights = {str(task): 1 if task < 21 else 1 / 3 for task in range(27)}
    tasks = np.repeat(list(weights), per_task)
    chances = rng.beta(0.3, 0.3, len(tasks))
    runs = rng.binomial(samples, chances, (trials, 2, len(tasks))) / samples
    return np.mean([fails(before, after, tasks, weights) for before, after in runs])


if __name__ == "__main__":
    for problems in (200, 1000):
        for flips in (0.02, 0.1, 0.3):
            alarms, drop = failure_rate(problems, flips, 0), detectable_drop(problems, flips)
            print(
                f"{problems} problems, {flips:.0%} flip: false alarms {alarms:.1%}, detects {drop} points", flush=True
            )
    print(f"216 problems in 27 weighted tasks: false alarms {weighted_false_alarms(8, 1, 2000):.1%}")
