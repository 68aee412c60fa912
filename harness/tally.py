"""Counts a run's samples in one pass, keeping none of their text."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from math import comb

from .ledger import add_rows
from .records.schema import Latency, Sample, Summary, UsageRow

Key = tuple[str, int]


def pass_at_k(samples: int, correct: int, k: int) -> float:
    """The unbiased estimate: the chance that k of the samples, drawn without replacement, hold a correct one."""
    return 1 - comb(samples - correct, k) / comb(samples, k)


@dataclass(slots=True)
class Count:
    n: int = 0
    correct: int = 0
    strict: int = 0

    def add(self, sample: Sample) -> None:
        self.n += 1
        self.correct += bool(sample.correct)
        self.strict += bool(sample.correct_strict)


class Tally:
    def __init__(self, samples: Iterable[Sample], asked: Collection[Key]) -> None:
        self.asked = len(asked)
        self.all = Count()
        self.tasks: defaultdict[str, Count] = defaultdict(Count)
        self.problems: defaultdict[str, Count] = defaultdict(Count)
        self.has_strict = False
        self.outcomes: Counter[str] = Counter()
        self.remarks: Counter[str] = Counter()
        self.faults: dict[str, str] = {}
        self.usage: dict[str, UsageRow] = {}
        self.seconds = {part.name: array("d") for part in fields(Latency)}
        self.reused_calls = 0
        self.sittings: set[str] = set()
        for sample in samples:
            if sample.key in asked:
                self._add(sample)

    def _add(self, sample: Sample) -> None:
        if sample.correct is None:
            self.faults[sample.id] = sample.reason
            return
        for count in (self.all, self.tasks[sample.task], self.problems[sample.id]):
            count.add(sample)
        self.has_strict |= sample.correct_strict is not None
        unfit = sample.stopped_by == "context" and sample.chosen is None
        self.outcomes["prompt too long" if unfit else sample.status] += 1
        stopped = {"budget": "stopped by the token budget", "context": "stopped by the model's context length"}
        self.remarks.update(filter(None, [*sample.notes, sample.flag, stopped.get(sample.stopped_by or "")]))
        for part, seconds in self.seconds.items():
            seconds.append(getattr(sample.latency, part))
        self.reused_calls += sample.reused_calls
        self.sittings.add(sample.sitting)
        for row in sample.usage:
            self.usage[row.purpose] = add_rows(filter(None, [self.usage.get(row.purpose), row]), row.purpose)

    @property
    def summary(self) -> Summary:
        return Summary.of(self.all.n, self.all.correct, self.asked)

    def average(self, weights: Mapping[str, float], *, strict: bool = False) -> float | None:
        """None unless every task has a sample, since fewer tasks would make it another average."""
        if not weights.keys() <= self.tasks.keys():
            return None
        counts = [(weight, self.tasks[task]) for task, weight in weights.items()]
        return sum(weight * (c.strict if strict else c.correct) / c.n for weight, c in counts) / sum(weights.values())

    def pass_rates(self) -> dict[int, float]:
        """pass@k by k, when every problem has several samples or some have more than others."""
        counts = self.problems.values()
        if all(count.n == 1 for count in counts):
            return {}
        fewest = min(count.n for count in counts)
        ks = sorted({k for k in (1, 5, 10, 100, fewest) if k <= fewest})
        return {k: sum(pass_at_k(count.n, count.correct, k) for count in counts) / len(counts) for k in ks}
