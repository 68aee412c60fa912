"""The gate's rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..errors import UsageError
from ..records.reading import read_run, read_samples
from ..records.schema import Run, Sample
from ..report.entries import headline, natural, plural
from ..report.loading import back_end, label, protocol
from ..report.statistics import compare, differences, problem_scores, shares, sign_flip_p, weighted_only

Key = tuple[str, int]
EXACT_BACK_ENDS = ("replay", "recorded")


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

    @property
    def passed(self) -> bool:
        return all(rule.passed for rule in self.rules)


def judge(baseline: Path, candidate: Path, *, tolerance: float, alpha: float) -> Findings:
    old_run, new_run = read_run(baseline), read_run(candidate)
    _require_comparable(old_run, new_run)
    old, new = _verdicts(baseline), _verdicts(candidate)
    if not old:
        raise UsageError(f"The baseline {baseline} has no graded sample; finish that run, or name another.")
    shared = [(old[key], new[key]) for key in sorted(old, key=lambda key: (natural(key[0]), key[1])) if key in new]
    exact = back_end(new_run) in EXACT_BACK_ENDS
    flips = [_flip(*pair) for pair in shared if _differ(*pair, exact=exact)]
    rules = [_finished(new_run), _covered(old, new)]
    if shared and exact:
        finding = f"{len(flips):,} of {plural(len(shared), 'verdict')} changed; on stored outputs none may."
        rules.append(Rule("same verdicts", not flips, finding))
    elif shared:
        before, after = (problem_scores(pd.DataFrame(map(vars, side))) for side in zip(*shared, strict=True))
        _, weights = headline(old_run, {sample.task for sample, _ in shared})
        rules.append(no_drop(before, after, weights, tolerance=tolerance, alpha=alpha))
    subject = _describe(new_run)
    if _describe(old_run) != subject:
        subject += f", against {_describe(old_run)}"
    return Findings(
        subject, rules, sorted(flips, key=lambda flip: flip.kind != "lost"), _notes(old_run, new_run, shared)
    )


def no_drop(
    before: "pd.Series[float]",
    after: "pd.Series[float]",
    weights: Mapping[str, float],
    *,
    tolerance: float,
    alpha: float,
) -> Rule:
    before, after = weighted_only(before, weights), weighted_only(after, weights)
    changes = differences(after, before)
    parts = shares(changes, weights)
    paired = compare(changes, weights)
    change = paired.difference
    p = sign_flip_p(changes.to_numpy() * parts)
    finding = (
        f"{parts @ before.to_numpy():.1%} before and {parts @ after.to_numpy():.1%} now, "
        f"on {plural(change.n, 'problem')}: "
        f"{100 * change.value:+z.1f} points [{100 * change.low:+z.1f}, {100 * change.high:+z.1f}], "
        f"{paired.losses:,} worse and {paired.gains:,} better, one-sided p = {p:.2g}. "
        f"It fails on a drop of over {100 * tolerance:g} points with p ≤ {alpha:g}."
    )
    return Rule("no drop in accuracy", not (-change.value > tolerance and p <= alpha), finding)


def _verdicts(folder: Path) -> dict[Key, Sample]:
    kept = ("id", "sample", "task", "position", "status", "correct", "correct_strict", "problem_digest")
    graded = (sample for sample in read_samples(folder) if sample.correct is not None)
    return {sample.key: Sample(**{name: getattr(sample, name) for name in kept}) for sample in graded}


def _require_comparable(old: Run, new: Run) -> None:
    for what, before, after in (("benchmark", old.bench, new.bench), ("protocol", protocol(old), protocol(new))):
        if before != after:
            raise UsageError(f"The baseline's {what} is {before} and the candidate's {after}; name runs that share it.")


def _finished(run: Run) -> Rule:
    return Rule(
        "complete", run.complete, "The candidate is " + ("complete." if run.complete else "incomplete; resume it.")
    )


def _covered(old: Mapping[Key, Sample], new: Mapping[Key, Sample]) -> Rule:
    missing = sorted((_name(sample) for key, sample in old.items() if key not in new), key=natural)
    finding = (
        f"The candidate has verdicts for {len(old) - len(missing):,} of the baseline's {plural(len(old), 'sample')}"
    )
    if missing:
        finding += f"; it lacks {', '.join(missing[:5])}" + (
            f" and {len(missing) - 5:,} more" if len(missing) > 5 else ""
        )
    return Rule("same problems", not missing, finding + ".")


def _differ(old: Sample, new: Sample, *, exact: bool) -> bool:
    """A gain on stored outputs counts too: a grader that passes everything gains."""
    return (old.status, old.correct_strict) != (new.status, new.correct_strict) if exact else old.correct != new.correct


def _flip(old: Sample, new: Sample) -> Flip:
    def verdict(sample: Sample) -> str:
        strict = "exact match" if sample.correct_strict else "no exact match"
        return sample.status if old.status != new.status else f"{sample.status}, {strict}"

    kind = "changed" if old.correct == new.correct else "lost" if old.correct else "gained"
    return Flip(_name(old), verdict(old), verdict(new), kind)


def _name(sample: Sample) -> str:
    return f"{sample.id} (sample {sample.sample})" if sample.sample else sample.id


def _describe(run: Run) -> str:
    return f"{label(run, 'method')} on {label(run, 'bench')} with {label(run, 'model')}"


def _notes(old: Run, new: Run, shared: list[tuple[Sample, Sample]]) -> list[str]:
    notes = [f"{side}: {note}." for side, run in (("Baseline", old), ("Candidate", new)) for note in run.notes]
    if not old.complete:
        notes.append("The baseline is incomplete, so only its graded samples are compared.")
    if reworded := len({before.id for before, after in shared if before.problem_digest != after.problem_digest}):
        notes.append(f"The text of {plural(reworded, 'problem')} differs between the runs.")
    if changed := [part for part, value in vars(old.grading).items() if value != getattr(new.grading, part)]:
        notes.append(f"The runs were graded with a different {' and '.join(changed)}.")
    return notes
