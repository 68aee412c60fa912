"""Paired comparisons among the methods that ran on one benchmark with one model and protocol."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from ..grouping import grouped
from ..records.statistics import ALPHA, Paired, holm
from .entries import Entry, method_order


@dataclass(frozen=True)
class Comparison:
    entry: Entry
    against: Entry
    paired: Paired
    adjusted_p: float  # by Holm's method, over the comparisons of its family

    @property
    def winner(self) -> Entry | None:
        if self.adjusted_p >= ALPHA:
            return None
        return self.entry if self.paired.difference.value > 0 else self.against

    @property
    def same_problems(self) -> bool:
        return self.paired.difference.n == self.entry.accuracy.n == self.against.accuracy.n


@dataclass(frozen=True)
class Family:
    """Comparisons that are adjusted together."""

    entries: tuple[Entry, ...]
    comparisons: tuple[Comparison, ...]

    @property
    def best(self) -> Iterator[Entry]:
        """In each column, the one with the highest accuracy, if it beats each of the others significantly."""
        for column in grouped(self.entries, lambda entry: entry.bench).values():
            top = max(column, key=lambda entry: entry.accuracy.value)
            wins = sum(pair.winner is top for pair in self.comparisons if pair.entry.bench == pair.against.bench)
            if 0 < wins == len(column) - 1:
                yield top


def compare_methods(entries: Sequence[Entry]) -> list[Family]:
    groups = grouped(entries, lambda entry: (entry.name.bench, entry.model, entry.oracle))
    return [_compared(group) for group in groups.values()]


def _compared(entries: list[Entry]) -> Family:
    pairs = []
    for against, entry in _pairs(entries):
        if paired := entry.measured.against(against.measured):
            pairs.append((entry, against, paired))
    adjusted = holm([paired.p for _, _, paired in pairs])
    return Family(tuple(entries), tuple(Comparison(*pair, p) for pair, p in zip(pairs, adjusted, strict=True)))


def _pairs(entries: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Two methods meet in each column that has them both, or else once, where they share most problems."""
    methods = grouped(sorted(entries, key=method_order), lambda entry: entry.method)
    for first, second in combinations(methods.values(), 2):
        pairs = list(product(first, second))
        yield from [(a, b) for a, b in pairs if a.bench == b.bench] or [
            max(pairs, key=lambda pair: len(pair[0].scores.keys() & pair[1].scores.keys()))
        ]
