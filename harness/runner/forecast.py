"""What a job will take, judged by the problems that it has finished."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ..digests import digest
from ..records.account import Result
from ..records.reader import read_samples
from ..records.usage import add_known
from .bill import cost_of, usage_of
from .job import Job
from .order import ProblemRef

# Replies have a long tail that a pilot mostly misses. At this level a range holds about 19 times in 20.
_LEVEL = 0.995
_LEAST_SPREAD = 0.1  # of one problem's amount, relative to the mean: a few that are alike do not show that all are


class Range(NamedTuple):
    likely: float
    low: float
    high: float


def added(ranges: Iterable[Range | None]) -> Range | None:
    """The ends are added as they are, since the jobs share their problems and so err together."""
    listed = list(ranges)
    known = [each for each in listed if each is not None]
    return Range(*map(sum, zip(*known, strict=True))) if known and len(known) == len(listed) else None


@dataclass(frozen=True)
class Forecast:
    """Amounts are for the whole job, and None if they are unknown. Seconds are for what is left of it."""

    job: Job
    done: int
    prompt: Range | None
    generated: Range | None
    cost: Range | None
    spent: float | None
    seconds: Range | None
    notes: tuple[str, ...]


def forecast(job: Job, folder: Path, result: Result, paid: set[object]) -> Forecast:
    """`paid` gathers the requests of the jobs so far, which the response cache answers for nothing."""
    drawn = Counter(mark.id for mark in result.marks)
    done = {ref.id for ref in job.problems if drawn[ref.id] >= job.settings.samples}
    used = defaultdict[str, list[tuple[int | None, int | None, float | None]]](list)
    notes: dict[str, None] = {}
    model, earlier, spared = digest(job.model.identity), frozenset(paid), defaultdict[str, float](float)
    for call, usage in usage_of(folder):
        request = (model, call.key) if job.settings.cache else (folder, call.id, call.sample, call.place, call.key)
        if (call.id, call.sample) not in result.keys:
            continue
        if request in earlier:
            spared[call.id] += call.seconds
        elif request not in paid:
            paid.add(request)
            used[call.id].append((usage.prompt, usage.generated, cost_of(usage, job.model)))
            notes |= dict.fromkeys(note for note in call.result.get("notes", ()) if "estimated" in note)
    amounts = [{problem: add_known(call[part] for call in used[problem]) for problem in done} for part in range(3)]
    prompt, generated, cost = (total(each, job.problems) for each in amounts)
    spent, seconds = (
        add_known(amounts[-1].values()),
        _seconds_left(job, folder, result, {id_: spared[id_] for id_ in done}),
    )
    return Forecast(job, len(done), prompt, generated, cost, spent, seconds, tuple(notes))


def total(amounts: Mapping[str, float | None], problems: Collection[ProblemRef]) -> Range | None:
    """Over all the problems, given the amounts of some, by id."""
    known = add_known(amounts.values())
    rest = None if known is None else _rest({id_: amount or 0 for id_, amount in amounts.items()}, problems)
    return rest and Range(*((known or 0) + amount for amount in rest))


def _rest(amounts: Mapping[str, float], problems: Collection[ProblemRef]) -> Range | None:
    """Each known problem stands for those left in its task. The range is Student's, on a logarithmic scale."""
    known = [ref for ref in problems if ref.id in amounts]
    left, seen = Counter(ref.task for ref in problems if ref.id not in amounts), Counter(ref.task for ref in known)
    if not left:
        return Range(0, 0, 0)
    if len(known) < 2:
        return None
    values = np.array([amounts[ref.id] for ref in known], dtype=float)
    unseen = sum(count for task, count in left.items() if task not in seen)
    weights = np.array([left[ref.task] / seen[ref.task] + unseen / len(known) for ref in known]) / left.total()
    if not (mean := float(weights @ values)):
        return Range(0, 0, 0)
    spread = max(float(values.std(ddof=1)) / mean, _LEAST_SPREAD)
    error = spread * math.sqrt(weights @ weights + 1 / left.total())
    factor = math.exp(min(stdtrit(len(known) - 1, _LEVEL) * error, 5))
    return Range(*(left.total() * mean * scale for scale in (1, 1 / factor, factor)))


def _seconds_left(job: Job, folder: Path, result: Result, spared: Mapping[str, float]) -> Range | None:
    """From a back end that takes `concurrency` problems at once without slowing, to the pace so far.

    `spared` has, for each problem that is done, the seconds of the replies that an earlier job gives it.
    """
    seconds = {problem_id: -own for problem_id, own in spared.items()}
    for sample in read_samples(folder):
        if sample.key in result.keys and sample.id in seconds:
            seconds[sample.id] += sample.latency.total
    if not (rest := _rest({id_: max(own, 0) for id_, own in seconds.items()}, job.problems)) or not rest.likely:
        return rest
    samples, left = job.settings.samples, len(job.problems) - len(spared)
    processes = [each for each in result.run.sittings.values() if each.solved]
    pace = sum(each.seconds for each in processes) / max(1, sum(each.solved for each in processes))
    at_once = min(job.settings.concurrency, left * samples)
    # Reused replies took no time, and so say nothing of the pace.
    slowest = max(pace * left * samples, rest.likely / min(at_once, len(spared) * samples))
    return Range(slowest, rest.low / at_once, slowest * rest.high / rest.likely)
