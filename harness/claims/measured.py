"""One method's result, as much of it as a comparison needs. The terminal and the report both make these."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..grouping import grouped
from ..records.account import Scores, Weights, problems_in
from ..records.schema import Run, Sample
from ..records.statistics import Paired, compare, differences, problem_scores, weighted_only
from ..records.usage import add_known


class Spending(NamedTuple):
    """Of one sample."""

    tokens: int | None
    cut_short: bool  # a test passed, so the method used less than it may

    @classmethod
    def of(cls, sample: Sample) -> "Spending":
        tested = [each for each in sample.attempts if each.score is not None or each.tags.get("no_visible_tests")]
        passed = (each.accepted if each.correct is None else each.correct for each in tested[-1:])
        return cls(sample.charged_tokens, any(passed))


@dataclass(frozen=True, eq=False)
class Measured:
    run: Run
    bench: str  # as tables name them
    model: str
    method: str
    scores: Scores
    weights: Weights
    spending: tuple[Spending, ...]
    shortfall: float = 0.0  # the share of samples that were cut off or hold no answer, if it is notable

    @property
    def spent(self) -> float | None:
        """Charged tokens for a sample, on average."""
        return _mean(each.tokens for each in self.spending)

    @property
    def allowance(self) -> float | None:
        """The tokens that it may use on a problem: its budget, or what it takes where no test ends it early.

        What it spends on average would be unfair to a control, which also stops at its first success.
        """
        if budget := self.run.config.get("budget", {}).get("tokens"):
            return budget
        if self.spent is None:
            return None
        whole = _mean(each.tokens for each in self.spending if not each.cut_short)
        return whole or max(each.tokens or 0 for each in self.spending)

    @property
    def total(self) -> int:
        return problems_in(self.run, self.weights)

    def meets(self, other: "Measured") -> bool:
        return (self.bench, self.model, self.run.protocol) == (other.bench, other.model, other.run.protocol)

    def changes_from(self, other: "Measured") -> Scores:
        return weighted_only(differences(self.scores, other.scores), other.weights)

    def against(self, other: "Measured") -> Paired | None:
        """None if they share no problem."""
        changes = self.changes_from(other)
        return compare(changes, other.weights) if changes else None


def over_seeds(results: Iterable[Measured]) -> list[Measured]:
    """Results that bear the same names, as one."""
    alike = grouped(results, lambda each: (each.bench, each.model, each.method))
    return [
        replace(
            seeds[0],
            scores=problem_scores(scored for each in seeds for scored in each.scores.items()),
            spending=tuple(spent for each in seeds for spent in each.spending),
        )
        for seeds in alike.values()
    ]


def _mean(counts: Iterable[int | None]) -> float | None:
    listed = list(counts)
    total = add_known(listed)
    return total / len(listed) if listed and total is not None else None
