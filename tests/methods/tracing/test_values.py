import ast
from collections import Counter, OrderedDict, deque
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from harness.methods.tracing.guest.values import show

ATOMS = st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.floats(-1e9, 1e9)
VALUES = st.recursive(
    ATOMS,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.sets(ATOMS) | st.dictionaries(ATOMS, inner),
    max_leaves=5,
)


@given(VALUES, st.integers(1, 100))
def test_a_plain_value_is_shown_as_its_literal_or_cut(value, width):
    assert len(show(value, width)) <= width
    if "..." not in (whole := show(value, 10_000)):
        assert ast.literal_eval(whole) == value


def moved():
    ordered = OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    return ordered


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"pear", "fig", 10, 9}, "{9, 10, 'fig', 'pear'}"),
        (Counter("aab"), "{'a': 2, 'b': 1}"),
        (moved(), "{'b': 2, 'a': 1}"),
        (deque([1]), "deque([1])"),
        (Fraction(1, 2), "Fraction(1, 2)"),
        ([len, np], "[<builtin_function_or_method len>, <module numpy>]"),
        (np.int64(3), "3"),
        (np.arange(100), "ndarray(shape=(100,), dtype='int64', head=[0, 1, 2, 3, 4, 5])"),
        (np.ones((9, 1)), "ndarray(shape=(9, 1), dtype='float64', head=[[1.0], [1.0], [1.0]])"),
        (np.array([1 / 3, 12345.678, np.nan]), "ndarray(shape=(3,), dtype='float64', head=[0.3333, 12345.7, nan])"),
        (sparse.coo_matrix([[0, 2]]), "coo_matrix(shape=(1, 2), dtype='int64', head=[[0, 2]])"),
        (pd.Series([4], index=["k"]), "Series(shape=(1,), dtype='int64', head={'k': 4})"),
        (
            pd.DataFrame({"a": range(9), "b": 0.5}),
            "DataFrame(shape=(9, 2), dtypes={'a': 'int64', 'b': 'float64'}, head=[[0, 0.5], [1, 0.5], [2, 0.5]])",
        ),
    ],
)
def test_library_values_are_summarised(value, text):
    assert show(value, 200) == text
