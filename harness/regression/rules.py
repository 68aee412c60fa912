"""The gate's rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import UsageError
from ..records.account import Scores, average, headline
from ..records.reader import read_run, read_samples
from ..records.schema import Key, Run
from ..records.statistics import compare, differences, problem_scores, shares, sign_flip_p, weighted_only
from ..records.weights import changed_weights, weights_of
from ..text import natural, plural, some
from .baseline import Baseline, Graded

FAULTS_SHOWN = 3
FAULT_LINES = 60


@dataclass(frozen=True)
class Rule:
    name: str
    passed: bool
    finding: str


@dataclass(frozen=True)
class Flip:
    sample: str
    before: str
    after: str
    kind: str  # lost, gained or changed


@dataclass(frozen=True)
class Findings:
    subject: str
    rules: list[Rule]
    flips: list[Flip]
    notes: list[str]
    faults: list[list[str]]  # why samples have no verdict, in lines: after a replay, how a request differs

    @property
    def passed(self) -> bool:
        return all(rule.passed for rule in self.rules)


def judge(baseline: Baseline, candidate: Path, *, tolerance: float, alpha: float) -> Findings:
    old_run, old, new_run = baseline.run, baseline.samples, read_run(candidate)
    if old_run.protocol != new_run.protocol:
        raise UsageError(
            f"The baseline's protocol is {old_run.protocol} and the candidate's {new_run.protocol}; "
            "name runs that share it."
        )
    new: dict[Key, Graded] = {}
    faults: dict[str, str] = {}
    for sample in read_samples(candidate):
        if sample.correct is not None:
            new[sample.key] = Graded.of(sample)
        elif sample.key in old and sample.reason and len(faults) < FAULTS_SHOWN:
            faults.setdefault(_changed_lines(sample.reason), f"{_name(old[sample.key])}: {sample.reason}")
    baseline.require_same_problems(new_run.bench, {each.id: each.posed for each in new.values()})
    shared = [(old[key], new[key]) for key in sorted(old, key=lambda key: (natural(key[0]), key[1])) if key in new]
    flips = [_flip(*pair) for pair in shared if _differ(*pair, exact=new_run.traits.offline)]
    rules = [_finished(new_run), _covered(old, new)]
    if shared and new_run.traits.offline:
        finding = f"{len(flips):,} of {plural(len(shared), 'verdict')} changed; on stored outputs none may."
        rules.append(Rule("same verdicts", not flips, finding))
    elif shared:
        before, after = (
            problem_scores(((each.task, each.id), each.correct) for each in side) for side in zip(*shared, strict=True)
        )
        _, weights = headline(old_run, {sample.task for sample, _ in shared})
        rules.append(no_drop(before, after, weights, tolerance=tolerance, alpha=alpha))
    subject = new_run.title
    if old_run.title != subject:
        subject += f", against {old_run.title}"
    flips.sort(key=lambda flip: flip.kind != "lost")
    return Findings(subject, rules, flips, _notes(baseline, new_run, shared), list(map(_clipped, faults.values())))


def no_drop(
    before: Scores,
    after: Scores,
    weights: Mapping[str, float],
    *,
    tolerance: float,
    alpha: float,
) -> Rule:
    before, after = weighted_only(before, weights), weighted_only(after, weights)
    changes = differences(after, before)
    paired = compare(changes, weights)
    change = paired.difference
    p = sign_flip_p(np.fromiter(changes.values(), float) * shares(changes, weights))
    finding = (
        f"{average(before, weights):.1%} before and {average(after, weights):.1%} now, "
        f"on {plural(change.n, 'problem')}: "
        f"{100 * change.value:+z.1f} points [{100 * change.low:+z.1f}, {100 * change.high:+z.1f}], "
        f"{paired.losses:,} worse and {paired.gains:,} better, one-sided p = {p:.2g}. "
        f"It fails on a drop of over {100 * tolerance:g} points with p ≤ {alpha:g}."
    )
    return Rule("no drop in accuracy", not (-change.value > tolerance and p <= alpha), finding)


def _changed_lines(reason: str) -> str:
    """One edit to a prompt makes the same difference in every problem, and is shown once."""
    return "".join(line for line in reason.splitlines() if line.startswith(("+", "-"))) or reason


def _clipped(fault: str) -> list[str]:
    lines = [line if len(line) <= 500 else f"{line[:500]}…" for line in fault.splitlines()]
    return lines[:FAULT_LINES] + [f"and {len(lines) - FAULT_LINES:,} more lines"] * (len(lines) > FAULT_LINES)


def _finished(run: Run) -> Rule:
    return Rule(
        "complete", run.complete, "The candidate is " + ("complete." if run.complete else "incomplete; resume it.")
    )


def _covered(old: Mapping[Key, Graded], new: Mapping[Key, Graded]) -> Rule:
    missing = sorted((_name(sample) for key, sample in old.items() if key not in new), key=natural)
    finding = (
        f"The candidate has verdicts for {len(old) - len(missing):,} of the baseline's {plural(len(old), 'sample')}"
    )
    return Rule("same problems", not missing, finding + (f"; it lacks {some(missing, 5)}." if missing else "."))


def _differ(old: Graded, new: Graded, *, exact: bool) -> bool:
    """A gain on stored outputs counts too: a grader that passes everything gains."""
    return (old.status, old.correct_strict) != (new.status, new.correct_strict) if exact else old.correct != new.correct


def _flip(old: Graded, new: Graded) -> Flip:
    def verdict(sample: Graded) -> str:
        strict = "exact match" if sample.correct_strict else "no exact match"
        return sample.status if old.status != new.status else f"{sample.status}, {strict}"

    kind = "changed" if old.correct == new.correct else "lost" if old.correct else "gained"
    return Flip(_name(old), verdict(old), verdict(new), kind)


def _name(sample: Graded) -> str:
    return f"{sample.id} (sample {sample.sample})" if sample.sample else sample.id


def _notes(baseline: Baseline, new: Run, shared: list[tuple[Graded, Graded]]) -> list[str]:
    old = baseline.run
    notes = [*(f"Baseline: {note}." for note in baseline.notes), *(f"Candidate: {note}." for note in new.notes)]
    if reworded := len({before.id for before, after in shared if before.posed.whole != after.posed.whole}):
        notes.append(f"The text of {plural(reworded, 'problem')} differs between the runs.")
    if changed := [part for part, value in vars(old.grading).items() if value not in ("", getattr(new.grading, part))]:
        notes.append(f"The runs were graded with a different {' and '.join(changed)}.")
    if changes := changed_weights(old, weights_of(new)):
        notes.append(f"The candidate's model has {'; '.join(changes)}.")
    return notes
