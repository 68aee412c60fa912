"""What the runs say of each claim."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ..records.statistics import ALPHA, Paired, holm, problems_needed
from .controls import control_of
from .measured import Measured
from .statements import CONTROL, Claim, Pairing, Statement


@dataclass(frozen=True)
class Finding:
    statement: str
    claim: Claim
    pairing: Pairing
    method: Measured
    against: Measured
    paired: Paired
    adjusted_p: float
    family: int  # how many tests the adjustment covers

    @property
    def verdict(self) -> Literal["supports", "contradicts", "cannot tell"]:
        if self.adjusted_p >= ALPHA:
            return "cannot tell"
        return "supports" if self.paired.difference.value > 0 else "contradicts"

    @property
    def wording(self) -> str:
        return self.pairing.wording or str(self.claim)

    @property
    def rules_out_published(self) -> bool:
        return self.claim.gain is not None and self.paired.difference.high < self.claim.gain

    @property
    def needed(self) -> tuple[int, float] | None:
        """How many problems would tell, and the difference that they would.

        That is the published one while it is still open, else the measured one, else the most that could be hidden.
        """
        if self.verdict != "cannot tell":
            return None
        found, changes = self.paired.difference, self.method.changes_from(self.against)
        published = None if self.rules_out_published else self.claim.gain
        for effect in filter(None, (published, abs(found.value), found.high)):
            if (count := problems_needed(changes, self.against.weights, effect, ALPHA / self.family)) > found.n:
                break
        return max(count, found.n + 1), effect

    @property
    def remarks(self) -> list[str]:
        remarks = ["rules out a gain as large as the published one"] if self.rules_out_published else []
        if needed := self.needed:
            count, effect = needed
            beyond = f", but there are only {self.method.total:,}" if count > self.method.total else ""
            remarks.append(f"about {count:,} problems would tell a difference of {100 * effect:.1f}{beyond}")
        for side in (self.method, self.against):
            if side.shortfall:
                remarks.append(f"{side.shortfall:.0%} of {side.method} was cut off or holds no answer")
        return remarks


def judge(statement: Statement, results: Sequence[Measured]) -> list[Finding]:
    """Each model's are adjusted for all the stated claims, so no verdict rests on which of them have run."""
    findings = []
    for model in dict.fromkeys(each.model for each in results):
        own = [each for each in results if each.model == model]
        tests, untested = [], 0
        for stated in statement.claims:
            found = [(pairing, *test) for pairing in stated.pairings for test in _tests(pairing, own)]
            tests += [(stated.claim, *test) for test in found]
            untested += not found
        p_values = [paired.p for *_, paired in tests] + [1.0] * untested
        adjusted = holm(p_values)
        findings += [Finding(statement.name, *test, p, len(p_values)) for test, p in zip(tests, adjusted, strict=False)]
    return findings


def _tests(pairing: Pairing, results: Sequence[Measured]) -> Iterator[tuple[Measured, Measured, Paired]]:
    """One in each column that has both methods."""
    others = _latest(results, pairing.bench, pairing.against)
    for column, method in _latest(results, pairing.bench, pairing.method).items():
        if pairing.against == CONTROL:
            if (found := control_of(method, results)) and found.is_fair:
                yield method, found.control, found.paired
        elif column in others and (paired := method.against(others[column])):
            yield method, others[column], paired


def _latest(results: Sequence[Measured], bench: str, method: str) -> dict[str, Measured]:
    """By column. Runs by earlier code or prompts bear the same labels."""
    labelled = (each for each in results if (each.run.label("bench"), each.run.label("method")) == (bench, method))
    return {each.bench: each for each in sorted(labelled, key=lambda each: each.run.opened)}
