"""Paired comparisons among the methods that ran on one benchmark with one model and protocol."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from .entries import Entry, grouped
from .statistics import Paired, compare, differences, holm, weighted_only

ALPHA = 0.05


@dataclass(frozen=True)
class Match:
    entry: Entry
    against: Entry
    paired: Paired
    adjusted_p: float  # by Holm's method, over the matches of its contest

    @property
    def winner(self) -> Entry | None:
        if self.adjusted_p >= ALPHA:
            return None
        return self.entry if self.paired.difference.value > 0 else self.against

    @property
    def same_problems(self) -> bool:
        return self.paired.difference.n == self.entry.accuracy.n == self.against.accuracy.n


@dataclass(frozen=True)
class Contest:
    entries: tuple[Entry, ...]
    matches: tuple[Match, ...]  # every pair that shares a problem

    @property
    def best(self) -> Entry | None:
        """The one with the highest accuracy, if it beats each of the others significantly."""
        top = max(self.entries, key=lambda entry: entry.accuracy.value)
        wins = sum(match.winner is top for match in self.matches)
        return top if 0 < wins == len(self.entries) - 1 else None


def hold_contests(entries: Sequence[Entry]) -> list[Contest]:
    groups = grouped(entries, lambda entry: (entry.bench, entry.model, entry.oracle))
    return [_contest(group) for group in groups.values()]


def _contest(entries: list[Entry]) -> Contest:
    pairs = []
    for against, entry in combinations(entries, 2):
        changes = weighted_only(differences(entry.scores, against.scores), against.weights)
        if len(changes):
            pairs.append((entry, against, compare(changes, against.weights)))
    adjusted = holm([paired.p for _, _, paired in pairs])
    return Contest(tuple(entries), tuple(Match(*pair, p) for pair, p in zip(pairs, adjusted, strict=True)))
