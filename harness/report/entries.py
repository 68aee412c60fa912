"""What one row of a table stands for: the runs that differ only in seed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from ..digests import digest
from ..records.schema import Run
from .loading import LoadedRun, back_end, label, protocol
from .statistics import Estimate, accuracy, problem_scores, shares, weighted_only

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

SIMPLEST_FIRST = ("direct", "cot")
POOLED = "all problems"


@dataclass(frozen=True, eq=False)
class Entry:
    bench: str
    model: str
    method: str  # with its budget and protocol, where those are not the default
    runs: tuple[LoadedRun, ...]
    warnings: tuple[str, ...] = ()  # about how it differs from its neighbours

    @property
    def run(self) -> Run:
        return self.runs[0].run

    @property
    def oracle(self) -> bool:
        return protocol(self.run) == "oracle"

    @cached_property
    def samples(self) -> pd.DataFrame:
        """Those that count. `run` is the index in `runs`."""
        frames = [run.samples[run.samples["fair"]].assign(run=index) for index, run in enumerate(self.runs)]
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def scores(self) -> "pd.Series[float]":
        return problem_scores(self.samples)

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
        scores = (weighted_only(problem_scores(rows), self.weights) for _, rows in self.samples.groupby("run"))
        return [float(shares(one, self.weights) @ one.to_numpy()) for one in scores if len(one)]

    @property
    def total(self) -> int:
        return sum(size for task, size in self.run.tasks.items() if self.weights.get(task))

    @property
    def count(self) -> str:
        return f"{self.accuracy.n:,} of {self.total:,}"

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """All that must be said wherever its numbers appear."""
        notes = [note for run in self.runs for note in run.run.notes]
        if self.oracle:
            notes.append("never ranked against runs without the oracle")
        if not all(run.run.complete for run in self.runs):
            notes.append("incomplete run")
        every = pd.concat([run.samples[["fair", "status"]] for run in self.runs])
        if faults := int((every["status"] == "infrastructure").sum()):
            notes.append(f"{plural(faults, 'infrastructure error')} counted as neither right nor wrong")
        if outside := int((~every["fair"]).sum()) - faults:
            notes.append(f"{plural(outside, 'sample')} outside the finished stretch of the seeded order left out")
        marks = Counter(note for sample in self.samples["notes"] for note in sample)
        marks.update(flag for flag in self.samples["flag"] if flag)
        marks.update(f"stopped by the {limit} limit" for limit in self.samples["stopped_by"].dropna())
        notes += [f"{mark} ({plural(count, 'sample')})" for mark, count in marks.items()]
        return tuple(dict.fromkeys([*notes, *self.warnings]))

    @cached_property
    def average_notes(self) -> tuple[str, ...]:
        name, weights = self.average
        wanted = [task for task, weight in weights.items() if weight > 0]
        present = len(set(wanted).intersection(self.tasks))
        partly = f", renormalised over the {present} of {len(wanted)} tasks present" if present < len(wanted) else ""
        if name != POOLED:
            return (f"accuracy = {name}{partly}",)
        if partly or not np.allclose(shares(self.scores, weights), 1 / len(self.scores)):
            return (f"tasks are weighted by their full size{partly}",)
        return ()


def headline(run: Run, tasks: Collection[str]) -> tuple[str, Mapping[str, float]]:
    """The benchmark's own average, or else an estimate of the share of all its problems."""
    for name, weights in list(run.averages.items())[:1]:
        if any(weights.get(task) for task in tasks):
            return name, weights
    if run.default_tasks and set(tasks) <= set(run.default_tasks):
        return POOLED, {task: run.tasks[task] for task in run.default_tasks}
    return POOLED, dict.fromkeys(tasks, 1) | run.tasks


def group_runs(runs: Sequence[LoadedRun]) -> list[Entry]:
    """In the order of the tables, which puts each ET benchmark after its base."""
    benches = _bench_names(runs)
    seeds: dict[tuple[str, int], list[LoadedRun]] = defaultdict(list)
    repeats: Counter[str] = Counter()
    for run in sorted(runs, key=lambda run: -run.samples["written"].max()):
        but_seed = digest([run.run.identity | {"seed": None}, benches[run], label(run.run, "model")])
        again = digest([but_seed, run.seed])
        seeds[but_seed, repeats[again]].append(run)
        repeats[again] += 1

    def name(runs: list[LoadedRun]) -> tuple[str, str, str]:
        return benches[runs[0]], label(runs[0].run, "model"), label(runs[0].run, "method")

    entries = []
    for (bench, model, method), namesakes in grouped(seeds.values(), name).items():
        for number, group in enumerate(namesakes, 1):
            warnings = _differences(group[0], [run for run in runs if benches[run] == bench])
            if len(namesakes) > 1:
                warnings.append(f"folder {group[0].folder.name}; runs of one name are numbered from the newest")
            shown = f"{method} #{number}" if len(namesakes) > 1 else method
            entries.append(Entry(bench, model, shown, tuple(group), tuple(warnings)))
    return sorted(entries, key=lambda entry: (_bench_order(entry), natural(entry.model), method_order(entry)))


def method_order(entry: Entry) -> tuple[bool, int, list[str | int]]:
    """Baselines first, so that the first of a group is the one to compare the others with."""
    rank = SIMPLEST_FIRST.index(entry.run.method) if entry.run.method in SIMPLEST_FIRST else len(SIMPLEST_FIRST)
    return entry.oracle, rank, natural(entry.method)


def _bench_order(entry: Entry) -> tuple[str, list[str | int]]:
    return entry.run.bench.removesuffix("_et"), natural(entry.bench)


def _bench_names(runs: Sequence[LoadedRun]) -> dict[LoadedRun, str]:
    """Equal ids mean equal problems only within one benchmark identity, so two of them never share a name."""
    names: dict[LoadedRun, str] = {}
    for name, namesakes in grouped(runs, lambda run: label(run.run, "bench")).items():
        versions = grouped(namesakes, lambda run: digest(run.run.identity.get("bench")))
        for version, group in versions.items():
            names |= dict.fromkeys(group, f"{name} @{version[:6]}" if len(versions) > 1 else name)
    return names


def _differences(own: LoadedRun, same_bench: list[LoadedRun]) -> list[str]:
    warnings = []
    if len({(run.run.grading.grader, run.run.grading.data) for run in same_bench}) > 1:
        warnings.append("runs of this benchmark differ in grader or data; run them again to grade them alike")
    models = {
        digest(run.run.identity.get("model"))
        for run in same_bench
        if label(run.run, "model") == label(own.run, "model") and back_end(run.run) not in ("recorded", "replay")
    }
    if len(models) > 1:
        warnings.append("runs under this model's name differ in its weights or settings")
    return warnings


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def natural(text: str) -> list[str | int]:
    """A sort key that puts "size=8" before "size=16"."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", text))]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class FileNames:
    """Safe names for titles, kept apart where two titles differ only in what a name drops."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()

    def claim(self, title: str) -> str:
        name = re.sub(r"[^a-z0-9]+", "-", title.lower())[:100].strip("-")
        self._taken[name] += 1
        return name if self._taken[name] == 1 else f"{name}--{self._taken[name]}"


def footnotes(entries: Sequence[Entry], *, averages: bool = True) -> list[str]:
    """Each note once, after the fewest words that say whom it is about."""
    owners: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for note in (*(entry.average_notes if averages else ()), *entry.notes):
            owners[note].append(entry)
    varied = [part for part in ("bench", "model") if len({getattr(entry, part) for entry in entries}) > 1]
    lines = []
    for owned, notes in grouped(owners, lambda note: tuple(owners[note])).items():
        names = []
        for bench, group in grouped(owned, lambda entry: entry.bench).items():
            if len(group) == sum(entry.bench == bench for entry in entries):
                names.append(bench)
            else:
                names += [" / ".join(getattr(entry, part) for part in (*varied, "method")) for entry in group]
        lines.append(f"{', '.join(names)}: {'; '.join(notes)}.")
    return lines
