"""Adds up what the samples of a result used, in one pass and keeping none of their text."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields

from .ledger import add_rows
from .records.schema import Key, Latency, Sample, UsageRow
from .shortfall import cause_of

STOPPED = {
    "budget": "stopped by the token budget",
    "context": "stopped by the model's context length",
    "filter": "stopped by the provider's content filter",
}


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
    def __init__(self, samples: Iterable[Sample], counted: Collection[Key]) -> None:
        self.all = Count()
        self.tasks: defaultdict[str, Count] = defaultdict(Count)
        self.problems: defaultdict[tuple[str, str], Count] = defaultdict(Count)
        self.has_strict = False
        self.outcomes: Counter[str] = Counter()
        self.remarks: Counter[str] = Counter()
        self.causes: list[str] = []
        self.faults: dict[Key, str] = {}
        self.usage: dict[str, UsageRow] = {}
        self.seconds = {part.name: array("d") for part in fields(Latency)}
        self.reused_calls = 0
        self.sittings: set[str] = set()
        waiting = set(counted)
        for sample in samples:
            if sample.correct is None:
                self.faults[sample.key] = sample.reason
            elif sample.key in waiting:
                waiting.remove(sample.key)
                self._add(sample)

    def _add(self, sample: Sample) -> None:
        for count in (self.all, self.tasks[sample.task], self.problems[sample.task, sample.id]):
            count.add(sample)
        self.has_strict |= sample.correct_strict is not None
        unfit = sample.stopped_by == "context" and sample.chosen is None
        self.outcomes["prompt too long" if unfit else sample.status] += 1
        self.causes.append(cause_of(sample))
        self.remarks.update(filter(None, [*sample.notes, sample.flag, STOPPED.get(sample.stopped_by or "")]))
        for part, seconds in self.seconds.items():
            seconds.append(getattr(sample.latency, part))
        self.reused_calls += sample.reused_calls
        self.sittings.add(sample.sitting)
        for row in sample.usage:
            self.usage[row.purpose] = add_rows(filter(None, [self.usage.get(row.purpose), row]), row.purpose)
