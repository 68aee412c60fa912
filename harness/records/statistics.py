"""Intervals and paired tests for a weighted average over tasks. The unit is the problem, never the sample.

scipy.stats, statsmodels and pandas are left out, since importing them takes twice as long as the whole of `check`.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

import numpy as np
from numpy.typing import NDArray

from .account import HARMONIC_SHIFT, Scores, Weights, average, harmonic_mean

Values = NDArray[np.float64]

ALPHA = 0.05
POWER = 0.8
RESAMPLES = 4000
# With fewer problems in a task, or fewer outcomes that differ from their task's usual one, a bootstrap is too narrow.
MIN_TASK_SIZE = 5
MIN_UNUSUAL = 30
_Z = NormalDist().inv_cdf(0.975)
GRID = 60  # steps between no difference and the largest, in the permutation test


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class Paired:
    """The first system against the second, on the problems they share."""

    difference: Estimate
    gains: int
    losses: int
    p: float  # two-sided


def problem_scores(samples: Iterable[tuple[tuple[str, str], float]]) -> Scores:
    """The mean for each task and problem id."""
    by_problem = defaultdict(list)
    for problem, score in samples:
        by_problem[problem].append(score)
    return {problem: fmean(scores) for problem, scores in sorted(by_problem.items())}


def by_task(scores: Scores) -> dict[str, Scores]:
    tasks: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for problem, score in scores.items():
        tasks[problem[0]][problem] = score
    return dict(sorted(tasks.items()))


def shares(scores: Scores, weights: Weights) -> Values:
    """Each problem's part in the average: its task's weight, renormalised over the tasks present."""
    tasks, codes, sizes = np.unique([task for task, _ in scores], return_inverse=True, return_counts=True)
    own = np.array([weights.get(task, 0.0) for task in tasks], dtype=float)
    return np.asarray((own / own.sum() / sizes)[codes], dtype=float)


def accuracy(scores: Scores, weights: Weights) -> Estimate:
    """By stratified bootstrap; by Wilson's interval for one task of right-or-wrong problems, or for few problems."""
    scores = weighted_only(scores, weights)
    parts, value = shares(scores, weights), average(scores, weights)
    strata = _strata(scores, parts)
    if (len(strata) > 1 or set(scores.values()) - {0, 1}) and _can_bootstrap(strata):
        low, high = _bootstrap(strata)
    else:
        low, high = _wilson(value, effective_size(parts))
    return Estimate(value, max(min(low, value), 0.0), min(max(high, value), 1.0), len(scores))


def harmonic_accuracy(scores: Scores) -> Estimate:
    """Each task's accuracy is drawn from its Jeffreys posterior: a bootstrap would hold a task at 0 fixed there."""
    random, value = np.random.default_rng(0), harmonic_mean(scores)
    tasks = [(sum(own.values()), len(own)) for own in by_task(scores).values()]
    drawn = np.array([random.beta(right + 0.5, size - right + 0.5, RESAMPLES) for right, size in tasks])
    low, high = np.quantile(len(tasks) / (1 / (drawn + HARMONIC_SHIFT)).sum(0), [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value), len(scores))


def differences(first: Scores, second: Scores) -> Scores:
    return {problem: round(score - second[problem], 12) for problem, score in first.items() if problem in second}


def compare(changes: Scores, weights: Weights) -> Paired:
    changes = weighted_only(changes, weights)
    values, parts = np.fromiter(changes.values(), float), shares(changes, weights)
    value = round(average(changes, weights), 12)
    strata = _strata(changes, parts)
    low, high = _bootstrap(strata) if _can_bootstrap(strata) else _bonett_price(values, parts)
    return Paired(
        Estimate(value, max(min(low, value), -1.0), min(max(high, value), 1.0), len(values)),
        gains=int((values > 0).sum()),
        losses=int((values < 0).sum()),
        p=min(1.0, 2 * sign_flip_p(values * parts * (-1 if value > 0 else 1))),
    )


def sign_flip_p(changes: Values) -> float:
    """The chance of a sum this low if each problem's two results were swapped by a coin.

    With equal sizes this is McNemar's exact test. Otherwise sizes are rounded to a grid, so that the whole
    distribution is a convolution of binomials; a permutation test is exact whatever its statistic.
    """
    changes = changes[changes != 0]
    if not len(changes):
        return 1.0
    from scipy.special import bdtr

    steps = np.maximum(np.rint(np.abs(changes) / np.abs(changes).max() * GRID), 1).astype(int)
    steps //= np.gcd.reduce(steps)
    gained = int(steps[changes > 0].sum())
    if steps.max() == 1:
        return float(f"{bdtr(gained, len(steps), 0.5):.12g}")  # so that 1/8 is not shown as 0.13
    size = 1 << int(steps.sum()).bit_length()
    spectrum = np.ones(size // 2 + 1, complex)
    for step, count in zip(*np.unique(steps, return_counts=True), strict=True):
        spaced = np.zeros(size)
        spaced[: step * count + 1 : step] = np.diff(bdtr(np.arange(count + 1), count, 0.5), prepend=0)
        spectrum *= np.fft.rfft(spaced)
    chance = round(float(np.fft.irfft(spectrum)[: gained + 1].sum()), 14)
    return min(max(chance, 1e-12), 1.0)  # below the floor, the sum is rounding noise


def problems_needed(changes: Scores, weights: Weights, effect: float, alpha: float) -> int:
    """How many problems would show a true difference of `effect` four times in five, if they flip as often as these.

    This is Connor's formula, with a correction for continuity since the test is exact, to two digits.
    """
    size = effective_size(shares(changes, weights))
    count = _size_needed(flip_rate(changes, weights), effect, alpha) * len(changes) / size
    step = 10 ** max(0, int(math.log10(count)) - 1)
    return int(math.ceil(count / step) * step)


def detectable(flips: float, size: float, alpha: float) -> float | None:
    """The smallest difference that so many problems show four times in five, to a tenth of a point."""
    return next((tenths / 1000 for tenths in range(1, 1001) if _size_needed(flips, tenths / 1000, alpha) <= size), None)


def flip_rate(changes: Scores, weights: Weights) -> float:
    """How often two systems differ on a problem, drawn a little towards a half."""
    values, parts = np.fromiter(changes.values(), float), shares(changes, weights)
    size = effective_size(parts)
    return float((size * (parts @ values**2) + 1) / (size + 2))


def _size_needed(flips: float, effect: float, alpha: float) -> float:
    flips, quantile = max(effect, flips), NormalDist().inv_cdf
    spread = quantile(1 - alpha / 2) * math.sqrt(flips) + quantile(POWER) * math.sqrt(flips - effect**2)
    return (spread / effect) ** 2 + 2 / effect


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1)).clip(max=1)
    return [float(p) for p in adjusted[order.argsort()]]


def weighted_only(scores: Scores, weights: Weights) -> Scores:
    return {problem: score for problem, score in scores.items() if weights.get(problem[0], 0) > 0}


@dataclass(frozen=True)
class _Stratum:
    weight: float
    values: Values  # distinct
    counts: NDArray[np.intp]


def _strata(scores: Scores, parts: Values) -> list[_Stratum]:
    part_of = dict(zip(scores, parts, strict=True))
    return [
        _Stratum(np.sum([part_of[problem] for problem in own]), *np.unique([*own.values()], return_counts=True))
        for own in by_task(scores).values()
    ]


def _can_bootstrap(strata: list[_Stratum]) -> bool:
    unusual = sum(stratum.counts.sum() - stratum.counts.max() for stratum in strata)
    return bool(unusual >= MIN_UNUSUAL and all(stratum.counts.sum() >= MIN_TASK_SIZE for stratum in strata))


def _bootstrap(strata: list[_Stratum]) -> tuple[float, float]:
    """Resampling a task is drawing counts of its distinct values. Drawing n - 1 keeps the variance unbiased."""
    random = np.random.default_rng(0)
    averages = np.zeros(RESAMPLES)
    for stratum in strata:
        size = stratum.counts.sum()
        drawn = random.multinomial(size - 1, stratum.counts / size, RESAMPLES)
        averages += stratum.weight * (drawn @ stratum.values) / (size - 1)
    low, high = np.quantile(averages, [0.025, 0.975])
    return float(low), float(high)


def effective_size(parts: Values) -> float:
    """Kish's: how many equally weighted problems would tell as much."""
    return float(1 / (parts @ parts))


def _wilson(share: float, size: float) -> tuple[float, float]:
    shrunk = 1 + _Z**2 / size
    centre = (share + _Z**2 / (2 * size)) / shrunk
    margin = _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2)) / shrunk
    return centre - margin, centre + margin


def _bonett_price(changes: Values, parts: Values) -> tuple[float, float]:
    """Wald's interval after adding one gain and one loss, which holds with few flips or none."""
    size = effective_size(parts)
    gained, lost = ((size * (parts @ np.maximum(side, 0)) + 1) / (size + 2) for side in (changes, -changes))
    margin = _Z * np.sqrt((gained + lost - (gained - lost) ** 2) / (size + 2))
    return float(gained - lost - margin), float(gained - lost + margin)
