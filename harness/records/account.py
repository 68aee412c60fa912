"""The one account of what a run holds. Summaries, the terminal, the report and the gate all count by it.

Short answers finish first, and problems picked by id are no sample at all. So what counts is the unbroken stretch
of the seeded order, for each set of tasks that was asked for.
"""

import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice, takewhile
from math import comb, fsum, inf
from pathlib import Path
from statistics import fmean

from ..digests import digest
from ..grouping import grouped
from ..text import natural, plural, some
from .reader import read_marks, read_run
from .schema import Key, Mark, Run, Selection, Summary
from .weights import mixed_weights

POOLED = "all problems"
HARMONIC, HARMONIC_SHIFT = "harmonic mean of tasks", 0.01
Scores = Mapping[tuple[str, str], float]  # from 0 to 1, by task and problem id
Weights = Mapping[str, float]  # by task


def headline(run: Run, tasks: Collection[str]) -> tuple[str, Weights]:
    """The benchmark's own average, or else an estimate of the share of all its problems."""
    for name, weights in list(run.averages.items())[:1]:
        if any(weights.get(task) for task in tasks):
            return name, weights
    if run.default_tasks and set(tasks) <= set(run.default_tasks):
        return POOLED, {task: run.tasks[task] for task in run.default_tasks}
    return POOLED, dict.fromkeys(tasks, 1) | run.tasks


def problems_in(run: Run, weights: Weights) -> int:
    """How many the benchmark has in the tasks that count."""
    return sum(size for task, size in run.tasks.items() if weights.get(task))


def average(scores: Scores, weights: Weights) -> float:
    """With the weights renormalised over the tasks present."""
    by_task = defaultdict(list)
    for (task, _), score in scores.items():
        by_task[task].append(score)
    return fsum(weights.get(task, 0) * fmean(values) for task, values in by_task.items()) / fsum(
        weights.get(task, 0) for task in by_task
    )


def harmonic_mean(scores: Scores) -> float:
    """BBEH's headline. Each task's accuracy has a point added, so that one task at 0 does not make it 0."""
    by_task = grouped(scores, lambda problem: problem[0]).values()
    return statistics.harmonic_mean([fmean(scores[problem] for problem in own) + HARMONIC_SHIFT for own in by_task])


def tasks_label(run: Run, tasks: Collection[str]) -> str:
    """To follow a benchmark's name where its results cover different tasks. The whole benchmark needs none."""
    if set(tasks) == set(run.default_tasks or run.tasks):
        return ""
    names = sorted(tasks, key=natural)
    return f" tasks={','.join(names)}" if len(names) <= 3 else f" tasks={len(names)}@{digest(names)[:4]}"


def weighting(run: Run, sizes: Mapping[str, int]) -> str:
    """How the headline over so many problems of each task differs from their plain share, if it does."""
    name, weights = headline(run, sizes)
    wanted = [task for task, weight in weights.items() if weight > 0]
    present = [task for task in wanted if task in sizes]
    partly = f", renormalised over the {len(present)} of {len(wanted)} tasks present" * (present != wanted)
    partly += f" ({some(sorted(present, key=natural), 30)})" * bool(partly)
    if name != POOLED:
        return f"accuracy = {name}{partly}"
    is_even = len({round(weights[task] / sizes[task], 9) for task in present}) == 1
    return f"tasks are weighted by their full size{partly}" if partly or not is_even else ""


@dataclass(frozen=True, eq=False)
class Result:
    """Samples that count together."""

    run: Run
    marks: tuple[Mark, ...]  # all with a verdict
    asked: int
    complete: bool
    notes: tuple[str, ...]
    uncounted: tuple[Mark, ...]  # of the same problems or tasks: infrastructure errors, and samples beyond the stretch

    @property
    def faults(self) -> list[Key]:
        return [mark.key for mark in self.uncounted if mark.correct is None]

    @cached_property
    def keys(self) -> frozenset[Key]:
        return frozenset(mark.key for mark in self.marks)

    @cached_property
    def task_sizes(self) -> Counter[str]:
        return Counter(task for task, _ in self._verdicts)

    @property
    def tasks(self) -> frozenset[str]:
        return frozenset(self.task_sizes)

    @property
    def weights(self) -> Weights:
        return headline(self.run, self.tasks)[1]

    @property
    def accuracy(self) -> float | None:
        """The headline. A problem's score is the mean of its samples."""
        return average(self.pass_at(1), self.weights) if self.marks else None

    @cached_property
    def summaries(self) -> dict[str | None, Summary]:
        """Of each task's samples, and under None of all."""
        verdicts: dict[str | None, list[bool]] = {task: [] for task in (*sorted(self.tasks), None)}
        for (task, _), own in self._verdicts.items():
            verdicts[task] += own
            verdicts[None] += own
        return {task: Summary(len(v), sum(v), fmean(v) if v else None, self.asked) for task, v in verdicts.items()}

    @property
    def ks(self) -> list[int]:
        """Those for which pass@k covers every task. In a file of outputs, ids with more rows are no fair sample."""
        drawn = {problem: len(verdicts) for problem, verdicts in self._verdicts.items()}
        if max(drawn.values(), default=1) == 1:
            return []
        deepest: Counter[str] = Counter()
        for (task, _), samples in drawn.items():
            deepest[task] = max(deepest[task], samples)
        most = min(drawn.values() if self.run.traits.imported else deepest.values())
        usual = takewhile(most.__ge__, (digit * 10**power for power in count() for digit in (1, 2, 5)))
        return sorted({*usual, most, *(each.samples for each in self.run.selections if each.samples < most)})

    def pass_at(self, k: int) -> Scores:
        """Unbiased, for the problems with k samples: the chance that k drawn without replacement hold a right one."""
        return {
            problem: 1 - comb(verdicts.count(False), k) / comb(len(verdicts), k)
            for problem, verdicts in self._verdicts.items()
            if len(verdicts) >= k
        }

    @cached_property
    def _verdicts(self) -> Mapping[tuple[str, str], list[bool]]:
        verdicts = defaultdict(list)
        for mark in self.marks:
            verdicts[mark.task, mark.id].append(bool(mark.correct))
        return verdicts


class Account:
    def __init__(self, run: Run, marks: Iterable[Mark]) -> None:
        self.run = run
        self.marks = {mark.key: mark for mark in marks}
        self._is_imported = run.traits.imported  # the file chose its problems, so they all count
        self._samples: dict[str | None, list[Mark]] = {}
        for _, mark in sorted(self.marks.items()):
            self._samples.setdefault(mark.id, []).append(mark)
        self._ids = {(mark.task, mark.position): mark.id for mark in self.marks.values()}

    @classmethod
    def read(cls, folder: Path) -> "Account":
        return cls(read_run(folder), read_marks(folder))

    @property
    def lost(self) -> int:
        """Rows that run.json has counted and that are gone."""
        return max(0, max(self.run.rows, self.run.summary.n) - len(self.marks))

    def summarised(self) -> Run:
        """The run, with the counts of its latest command."""
        latest = self.asked_by(self.run.selections[-1])
        return replace(
            self.run,
            summary=latest.summaries[None],
            headline=latest.accuracy,
            complete=latest.complete,
            rows=len(self.marks),
        )

    def asked_by(self, selection: Selection, first: int | None = None) -> Result:
        """What counts of one command's problems, or of the `first` so many in the seeded order."""
        depth = None if self._is_imported else selection.samples
        ids = list(
            dict.fromkeys(selection.ids) if selection.ids else islice(self._order(selection.tasks), selection.limit)
        )
        stored = [
            mark for problem_id in ids for mark in self._samples.get(problem_id, ()) if mark.sample < (depth or inf)
        ]
        counted = stored if selection.ids else list(self._stretch(ids[:first], depth))
        asked = depth * len(ids) if depth else selection.offered or len(stored)
        return self._result(counted, stored, asked, selection.notes)

    @cached_property
    def results(self) -> list[Result]:
        """What the report shows: one for each set of tasks, as deep as any command has taken it."""
        latest: dict[frozenset[str], Selection | None] = {}
        whole = frozenset(self.run.default_tasks or self.run.tasks)
        if self._reached(whole) == whole:
            latest[whole] = None
        for selection in self.run.selections:
            if selection.ids is None:
                latest |= {self._reached(selection.tasks, depth): selection for depth in (1, selection.samples)}
            elif self._is_imported:
                latest.setdefault(self.asked_by(selection).tasks, selection)
        return [self._held(tasks, selection) for tasks, selection in latest.items() if tasks]

    def _held(self, tasks: frozenset[str], latest: Selection | None) -> Result:
        stored = [mark for mark in self.marks.values() if mark.task in tasks]
        result = self._result(list(self._stretch(self._order(tasks))), stored, 0, latest.notes if latest else ())
        was_cut_short = latest is not None and latest == self.run.selections[-1] and not self.run.complete
        complete = not was_cut_short and (latest is None or self.asked_by(latest).complete)
        notes = [*result.notes, *([] if complete else ["incomplete run"])]
        if faults := len(result.faults):
            notes.append(f"{plural(faults, 'infrastructure error')} counted as neither right nor wrong")
        if outside := len(result.uncounted) - faults:
            notes.append(f"{plural(outside, 'sample')} outside the finished stretch of the seeded order left out")
        return replace(result, asked=len(result.marks), complete=complete, notes=tuple(notes))

    def _result(self, counted: list[Mark], stored: list[Mark], asked: int, own_notes: Iterable[str]) -> Result:
        graded = dict.fromkeys(mark for mark in counted if mark.correct is not None)
        names = {mark.sitting for mark in graded}
        processes = [process for name, process in self.run.sittings.items() if name in names]
        notes = [*self.run.notes, *own_notes, *mixed_weights(processes)]
        if len(commits := dict.fromkeys(process.commit[:7] for process in processes if process.commit)) > 1:
            notes.append(f"made at {len(commits)} commits of the harness ({', '.join(commits)})")
        if self.lost:
            notes.append(f"{plural(self.lost, 'sample')} lost from samples.jsonl")
        uncounted = tuple(mark for mark in stored if mark not in graded)
        return Result(self.run, tuple(graded), asked, len(graded) >= asked, tuple(notes), uncounted)

    def _reached(self, tasks: Collection[str], depth: int = 1) -> frozenset[str]:
        """The tasks in which the stretch has a verdict for a problem's `depth`-th sample."""
        stretch = self._stretch(self._order(tasks), depth)
        return frozenset(mark.task for mark in stretch if mark.sample == depth - 1 and mark.correct is not None)

    def _order(self, tasks: Collection[str]) -> Iterator[str | None]:
        """Problem ids in the seeded order, with None for one that was never begun."""
        wanted = set(tasks)
        sizes = {task: size for task, size in self.run.tasks.items() if task in wanted}
        for position in count():
            if not (sizes := {task: size for task, size in sizes.items() if position < size}):
                return
            ids = (self._ids.get((task, position)) for task in sizes)
            yield from filter(None, ids) if self._is_imported else ids

    def _stretch(self, ids: Iterable[str | None], depth: int | None = None) -> Iterator[Mark]:
        """No problem counts with more samples than those before it. An infrastructure error breaks no stretch."""
        for problem_id in ids:
            marks = self._samples.get(problem_id, [])[:depth]
            if not self._is_imported:
                marks = [mark for index, mark in enumerate(marks) if mark.sample == index]
                if not (depth := len(marks)):
                    return
            yield from marks
