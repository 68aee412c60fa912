"""What one row of a table stands for: the results on one set of tasks, of runs that differ only in seed."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..claims.measured import Measured, Spending
from ..grouping import grouped
from ..records.account import Result, Scores, headline, problems_in, tasks_label, weighting
from ..records.schema import Run
from ..records.shortfall import Shortfall
from ..records.statistics import Estimate, accuracy
from ..records.tally import STOPPED
from ..text import natural, plural
from .frames import LoadedRun, among, scores_of
from .names import Name, name_runs


@dataclass(frozen=True, eq=False)
class Entry:
    name: Name
    bench: str  # its column: the benchmark's name, with its tasks where those vary
    runs: tuple[LoadedRun, ...]
    results: tuple[Result, ...]  # one of each run
    warnings: tuple[str, ...] = ()  # about how it differs from its neighbours

    @property
    def model(self) -> str:
        return self.name.model

    @property
    def method(self) -> str:
        """With its budget and protocol, where those are not the default."""
        return self.name.method

    @property
    def run(self) -> Run:
        return self.runs[0].run

    @property
    def base(self) -> str:
        """The benchmark whose solutions it grades."""
        return self.run.config.get("names", {}).get("base", self.run.bench)

    @property
    def oracle(self) -> bool:
        return self.run.protocol == "oracle"

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Those that count. `run` is the index in `runs`."""
        counted = (
            run.samples[among(run.samples, result.keys)] for run, result in zip(self.runs, self.results, strict=True)
        )
        return pd.concat((rows.assign(run=index) for index, rows in enumerate(counted)), ignore_index=True)

    @cached_property
    def scores(self) -> Scores:
        return scores_of(self.samples)

    @cached_property
    def tasks(self) -> list[str]:
        return sorted(self.samples["task"].unique(), key=natural)

    @cached_property
    def average(self) -> tuple[str, Mapping[str, float]]:
        return headline(self.run, self.tasks)

    @property
    def weights(self) -> Mapping[str, float]:
        return self.average[1]

    @cached_property
    def accuracy(self) -> Estimate:
        return accuracy(self.scores, self.weights)

    @cached_property
    def by_seed(self) -> list[float]:
        return [result.accuracy or 0.0 for result in self.results]

    @property
    def total(self) -> int:
        return problems_in(self.run, self.weights)

    @property
    def count(self) -> str:
        return f"{self.accuracy.n:,} of {self.total:,}"

    @cached_property
    def shortfall(self) -> Shortfall | None:
        return Shortfall.of(self.run, self.samples["shortfall"])

    @cached_property
    def measured(self) -> Measured:
        tokens = (None if pd.isna(count) else count for count in self.samples["charged_tokens"].tolist())
        spending = tuple(map(Spending, tokens, self.samples["passed_early"].tolist()))
        shortfall = self.shortfall.share if self.shortfall else 0
        return Measured(self.run, self.bench, self.model, self.method, self.scores, self.weights, spending, shortfall)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """All that must be said wherever its numbers appear."""
        notes = [f"{self.shortfall.share:.0%} cut off or without an answer"] if self.shortfall else []
        notes += [note for result in self.results for note in result.notes]
        if self.oracle:
            notes.append("never ranked against runs without the oracle")
        marks = Counter(note for sample in self.samples["notes"] for note in sample)
        marks.update(flag for flag in self.samples["flag"] if flag)
        marks.update(STOPPED[limit] for limit in self.samples["stopped_by"].dropna())
        notes += [f"{mark} ({plural(count, 'sample')})" for mark, count in marks.items()]
        return tuple(dict.fromkeys([*notes, *self.name.notes, *self.warnings]))

    @cached_property
    def average_notes(self) -> tuple[str, ...]:
        return tuple(filter(None, [weighting(self.run, Counter(task for task, _ in self.scores))]))


def group_runs(runs: Sequence[LoadedRun]) -> list[Entry]:
    """In the order of the tables, which puts each extended test set after its base."""
    names = name_runs({run.folder: run.run for run in runs})
    results = [(run, result) for run in runs for result in run.results]
    entries = []
    for same_bench in grouped(results, lambda pair: names[pair[0].folder].bench).values():
        has_columns = len({result.tasks for _, result in same_bench}) > 1
        for (name, tasks), seeds in grouped(same_bench, lambda pair: (names[pair[0].folder], pair[1].tasks)).items():
            own_runs, own_results = zip(*seeds, strict=True)
            column = name.bench + (tasks_label(own_runs[0].run, tasks) if has_columns else "")
            alike = [run.run for run, _ in same_bench if names[run.folder].model == name.model]
            warnings = _grading_differences(alike, [run.run for run, _ in same_bench])
            entries.append(Entry(name, column, own_runs, own_results, warnings))
    return sorted(
        entries, key=lambda entry: (entry.base, natural(entry.bench), natural(entry.model), method_order(entry))
    )


def method_order(entry: Entry) -> tuple[bool, float, list[str | int]]:
    """Baselines first, so that the first of a group is the one to compare the others with."""
    rank = entry.run.traits.baseline
    return entry.oracle, math.inf if rank is None else rank, natural(entry.method)


def _grading_differences(of_model: Sequence[Run], every: Sequence[Run]) -> tuple[str, ...]:
    def differ(runs: Sequence[Run]) -> bool:
        versions = {(run.grading.grader, run.grading.data) for run in runs}
        return len(versions) > 1 or len({run.grading.code for run in runs} - {""}) > 1

    if differ(of_model):
        return ("runs of this benchmark differ in grader or data; run them again to grade them alike",)
    return ("the models' runs of this benchmark differ in grader or data",) if differ(every) else ()
