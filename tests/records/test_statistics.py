from itertools import product
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from harness.records.statistics import accuracy, compare, holm, sign_flip_p


def scores(**tasks):
    return {(task, index): float(value) for task in tasks for index, value in enumerate(tasks[task])}


def test_one_task_gets_wilsons_interval():
    estimate = accuracy(scores(t=[1] * 81 + [0] * 182), {"t": 1})
    assert (estimate.low, estimate.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe (1998), example 1


def test_tasks_count_by_weight_and_absent_ones_not_at_all():
    assert accuracy(scores(a=[1] * 10, b=[0, 0]), {"a": 1, "b": 3, "absent": 5}).value == pytest.approx(0.25)


def test_the_stratified_bootstrap_agrees_with_scipys():
    tasks = {"a": [1] * 180 + [0] * 20, "b": [1] * 30 + [0] * 70}
    ours = accuracy(scores(**tasks), {"a": 1, "b": 1})
    theirs = stats.bootstrap(list(tasks.values()), lambda a, b, axis: (a.mean(axis) + b.mean(axis)) / 2, rng=0)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.005)


@pytest.mark.parametrize("results", [[0] * 20, [1] * 20, [0, 0], [1]])
def test_an_interval_never_shrinks_to_a_point(results):
    tasks = {f"t{index}": results for index in range(27)}
    estimate = accuracy(scores(**tasks), dict.fromkeys(tasks, 1))
    difference = compare(dict.fromkeys(scores(**tasks), 0), dict.fromkeys(tasks, 1)).difference
    assert estimate.high - estimate.low > 3 / (estimate.n + 4)
    assert difference.low < 0 < difference.high


@pytest.mark.parametrize(("per_task", "shape"), [(2, (1, 1)), (2, (0.2, 6)), (8, (1, 1))])
def test_intervals_cover_the_truth_with_few_problems_a_task(per_task, shape):
    rng = np.random.default_rng(0)
    weights = {f"t{index}": 1 if index < 6 else 1 / 3 for index in range(27 if per_task == 2 else 18)}
    chances = dict(zip(weights, rng.beta(*shape, len(weights)), strict=True))
    truth = np.average(list(chances.values()), weights=list(weights.values()))
    drawn = (scores(**{task: rng.random(per_task) < chances[task] for task in weights}) for _ in range(150))
    estimates = [accuracy(each, weights) for each in drawn]
    assert np.mean([each.low <= truth <= each.high for each in estimates]) >= 0.91


@pytest.mark.parametrize(("gains", "losses"), [(0, 0), (2, 2), (0, 6), (30, 12)])
def test_with_equal_weights_the_test_is_mcnemars(gains, losses):
    paired = compare(scores(t=[1] * gains + [-1] * losses + [0] * 50), {"t": 1})
    assert paired.p == pytest.approx(mcnemar([[25, gains], [losses, 25]], exact=True).pvalue)


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=9))
def test_with_unequal_weights_the_test_matches_trying_every_swap(changes):
    sums = np.array(list(product((-1, 1), repeat=len(changes)))) @ changes
    assert sign_flip_p(np.array(changes) / 7) == pytest.approx(np.mean(sums <= sum(changes)))


@given(st.integers(0, 40), st.integers(1, 40))
def test_wilsons_interval_is_that_of_statsmodels(right, wrong):
    estimate = accuracy(scores(t=[1] * right + [0] * wrong), {"t": 1})
    expected = proportion_confint(right, right + wrong, method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=1e-12)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holms_adjustment_is_that_of_statsmodels(p_values):
    with mock.patch("gc.collect"):  # statsmodels collects on every call, which takes up to half a second here
        expected = multipletests(p_values, method="holm")[1]
    assert holm(p_values) == pytest.approx(expected)
