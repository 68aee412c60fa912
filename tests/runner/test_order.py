from collections import Counter
from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from harness.records.schema import Selection
from harness.runner.order import SeededOrder
from harness.runner.schedule import in_rounds


def order_of(sizes, seed):
    return SeededOrder({f"t{t}": [f"t{t}/{i}" for i in range(size)] for t, size in enumerate(sizes)}, seed)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=5), st.integers(0, 9), st.integers(1, 40))
def test_a_limit_is_even_and_extends_smaller_ones(sizes, seed, limit):
    order = order_of(sizes, seed)
    problems = order.select(Selection(tuple(order.tasks), limit))
    assert len(set(problems)) == min(limit, sum(sizes))
    assert order.select(Selection(tuple(order.tasks), limit + 1))[: len(problems)] == problems
    counts = Counter(ref.task for ref in problems)
    assert all(counts[task] >= min(len(ids), max(counts.values()) - 1) for task, ids in order.tasks.items())


def test_seeds_draw_different_problems():
    assert list(order_of([50], 0))[:5] != list(order_of([50], 1))[:5]


def test_work_comes_in_growing_rounds_grouped_by_task():
    order = order_of([100] * 3, 0)
    runs = [len(list(problems)) for _, problems in groupby(in_rounds(order, order), lambda ref: ref.task)]
    assert runs == [size for size in (4, 4, 8, 16, 32, 32, 4) for _ in range(3)]
