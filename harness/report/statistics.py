"""Intervals and paired tests for a weighted average over tasks. The unit is the problem, never the sample.

`scores` is always a series of values from 0 to 1, indexed by task and problem id.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import signal, stats

from ..records.account import Scores, average

Values = NDArray[np.float64]

RESAMPLES = 4000
# With fewer problems in a task, or fewer outcomes that differ from their task's usual one, a bootstrap is too narrow.
MIN_TASK_SIZE = 5
MIN_UNUSUAL = 30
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


def problem_scores(samples: pd.DataFrame, column: str = "correct") -> "pd.Series[float]":
    return samples[column].astype(float).groupby([samples["task"], samples["id"]]).mean().dropna()


def mean(scores: "pd.Series[float]", weights: Mapping[str, float]) -> float:
    return average(cast(Scores, scores.to_dict()), weights)


def shares(scores: "pd.Series[float]", weights: Mapping[str, float]) -> Values:
    """Each problem's part in the average: its task's weight, renormalised over the tasks present."""
    tasks, codes, sizes = np.unique(
        scores.index.get_level_values(0).to_numpy(dtype=str), return_inverse=True, return_counts=True
    )
    by_task = np.array([weights.get(task, 0.0) for task in tasks], dtype=float)
    return np.asarray((by_task / by_task.sum() / sizes)[codes], dtype=float)


def accuracy(scores: "pd.Series[float]", weights: Mapping[str, float]) -> Estimate:
    """By stratified bootstrap; by Wilson's interval for one task of right-or-wrong problems, or for few problems."""
    from statsmodels.stats.proportion import proportion_confint

    scores = weighted_only(scores, weights)
    values, parts = scores.to_numpy(), shares(scores, weights)
    value = mean(scores, weights)
    strata = _strata(scores, parts)
    if (len(strata) > 1 or not np.isin(values, (0, 1)).all()) and _can_bootstrap(strata):
        low, high = _bootstrap(strata)
    else:
        size = _effective_size(parts)
        low, high = proportion_confint(value * size, size, method="wilson")
    return Estimate(value, max(min(low, value), 0.0), min(max(high, value), 1.0), len(values))


def differences(first: "pd.Series[float]", second: "pd.Series[float]") -> "pd.Series[float]":
    return (first - second).dropna().round(12)


def compare(changes: "pd.Series[float]", weights: Mapping[str, float]) -> Paired:
    changes = weighted_only(changes, weights)
    values, parts = np.asarray(changes, np.float64), shares(changes, weights)
    value = round(mean(changes, weights), 12)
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
    steps = np.maximum(np.rint(np.abs(changes) / np.abs(changes).max() * GRID), 1).astype(int)
    steps //= np.gcd.reduce(steps)
    gained = int(steps[changes > 0].sum())
    if steps.max() == 1:
        return float(stats.binomtest(gained, len(steps), alternative="less").pvalue)
    chances = np.ones(1)
    for step, count in zip(*np.unique(steps, return_counts=True), strict=True):
        spaced = np.zeros(step * count + 1)
        spaced[::step] = stats.binom.pmf(np.arange(count + 1), count, 0.5)
        chances = signal.convolve(chances, spaced)[: gained + 1]
    return float(np.clip(chances.sum(), 1e-12, 1.0))  # below the floor, the sum is rounding noise


def holm(p_values: Sequence[float]) -> list[float]:
    from statsmodels.stats.multitest import multipletests

    return [float(p) for p in multipletests(p_values, method="holm")[1]] if p_values else []


def weighted_only(scores: "pd.Series[float]", weights: Mapping[str, float]) -> "pd.Series[float]":
    return scores[scores.index.get_level_values(0).isin([task for task, weight in weights.items() if weight > 0])]


@dataclass(frozen=True)
class _Stratum:
    weight: float
    values: Values  # distinct
    counts: NDArray[np.intp]


def _strata(scores: "pd.Series[float]", parts: Values) -> list[_Stratum]:
    values = np.asarray(scores, np.float64)
    return [
        _Stratum(parts[rows].sum(), *np.unique(values[rows], return_counts=True))
        for rows in scores.groupby(level=0).indices.values()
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


def _effective_size(parts: Values) -> float:
    """Kish's: how many equally weighted problems would tell as much."""
    return float(1 / (parts @ parts))


def _bonett_price(changes: Values, parts: Values) -> tuple[float, float]:
    """Wald's interval after adding one gain and one loss, which holds with few flips or none."""
    size = _effective_size(parts)
    gained, lost = ((size * (parts @ np.maximum(side, 0)) + 1) / (size + 2) for side in (changes, -changes))
    margin = stats.norm.ppf(0.975) * np.sqrt((gained + lost - (gained - lost) ** 2) / (size + 2))
    return float(gained - lost - margin), float(gained - lost + margin)
