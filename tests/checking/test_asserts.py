import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import Case, UsageError
from harness.checking import entry_point_of, parse_cases
from harness.checking.guests.values import decode, encode


@pytest.mark.parametrize(
    ("test", "call", "expected"),
    [
        ("f(1)==[2,3]", "f(1)", "[2, 3]"),
        ("2 == f(1)", "f(1)", "2"),
        ("f(1) is None, 'why'", "f(1)", "None"),
        ("set(f(1)) == set([2])", "set(f(1))", "set([2])"),
        ("abs(f(1) - 0.5) < 1e-6", "f(1)", "0.5"),
        ("math.isclose(f(1), 0.5, rel_tol=0.1)", "f(1)", "0.5"),
        ("not f(1)", "f(1)", None),
        ("f(1) > 3", "f(1)", None),
        ("f(1) and f(2)", "", None),
    ],
)
def test_call_and_expected_value_are_told_apart(test, call, expected):
    (case,) = parse_cases(f"assert {test}")
    assert (case.call, case.expected) == (call, expected)


def sources(text, entry_point=""):
    return [case.source for case in parse_cases(text, entry_point)]


def test_each_case_carries_the_imports_before_it():
    assert sources("import math\nassert f(1)\nassert f(2)") == ["import math\nassert f(1)", "import math\nassert f(2)"]


def test_statements_that_may_share_state_stay_together():
    stateful = "s = f()\nassert s.pop()\nassert not s"
    assert sources(f"assert f(1)\n{stateful}") == ["assert f(1)", stateful]


def test_test_functions_that_nothing_calls_are_run():
    assert sources("N = {}\ndef check(candidate):\n    assert candidate(1)\n    assert True", "f") == [
        "N = {}\nassert f(1)"
    ]
    assert sources("def test_one():\n    assert f(1)\ndef test_two():\n    assert f(2)") == [
        "assert f(1)",
        "assert f(2)",
    ]
    assert sources("def check(g):\n    assert g(1)\ncheck(f)") == ["def check(g):\n    assert g(1)\ncheck(f)"]


def test_set_up_repeated_past_the_size_limit_is_refused():
    with pytest.raises(UsageError, match="16 MiB"):
        parse_cases(f"def g(): return '{'x' * 100_000}'\n" + "assert f(1)\n" * 200)


def test_code_that_checks_nothing_gives_no_case():
    assert sources("import math\nx = 1\n# assert f(1)") == []


@pytest.mark.parametrize(
    "text", ["assert f(", "assert f(1)\0", "assert " + "(" * 500, "assert " + "-" * 100_000 + "1"], ids=range(4)
)
def test_unreadable_tests_are_refused(text):
    with pytest.raises(UsageError, match="not valid Python"):
        parse_cases(text)


@pytest.mark.parametrize(
    ("test", "name"),
    [
        ("assert set(f(1)) == set([2])", "f"),
        ("assert math.isclose(f(1), 2)", "f"),
        ("assert f([Pair(1, 2), Pair(3, 4)]) == 1", "f"),
        ("assert sum(1, 2) == 3", "sum"),
        ("from fractions import Fraction\nassert Fraction(1, 2) == f(1)", "f"),
        ("assert x == 1", ""),
        ("assert candidate(1)", ""),
    ],
)
def test_entry_point(test, name):
    assert entry_point_of([Case(test)]) == name


HASHABLE = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
VALUES = st.recursive(
    HASHABLE | st.sets(st.integers(0, 7)) | st.fractions() | st.dates() | st.complex_numbers(allow_nan=False),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(HASHABLE, inner),
    max_leaves=8,
)


@given(VALUES)
def test_plain_values_cross_unchanged(value):
    copy = decode(json.loads(json.dumps(encode(value, pytest.fail))), pytest.fail)
    assert (copy, type(copy)) == (value, type(value))


@pytest.mark.parametrize(
    "data", [["reduced", "os", "getcwd", ["tuple", []]], ["class", "type"], ["exception", "E", "eval"]]
)
def test_decoding_builds_only_known_types(data):
    with pytest.raises((KeyError, TypeError)):
        decode(data, {}.__getitem__)
