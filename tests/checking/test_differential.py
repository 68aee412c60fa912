"""Grading by a reference's results, under EvalPlus's rules."""

import pytest

from harness import InfrastructureError, Problem, Solution
from harness.checking import ReferenceTests, differential

PROBLEM = Problem("1", "t", "function", "", entry_point="f")
INPUTS = str([[number] for number in range(1, 40)])


def function(body):
    return f"import collections, math, re\ndef f(x):\n    {body}\n"


async def graded(sandbox, reference, body, **rules):
    tests = ReferenceTests(function(reference), "f", INPUTS, **rules)
    return await tests.grade(PROBLEM, Solution(function(body), "program"), sandbox)


@pytest.mark.parametrize(
    ("reference", "body", "rules", "status"),
    [
        ("return x * 2", "return x + x", {}, "correct"),
        ("return x * 2", "return x * 2.0", {}, "correct"),
        ("return x * 2", "return x * 2 + (x == 39)", {}, "wrong"),
        ("return [x]", "return (x,)", {}, "wrong"),
        ("return x / 7", "return x / 7 + 5e-7", {}, "correct"),
        ("return x / 7", "return x / 7 + 5e-6", {}, "wrong"),
        ("return x / 7", "return x / 7 + 5e-6", {"tolerance": 1e-4}, "correct"),
        ("return x + 1e-9", "return x", {}, "wrong"),
        ("return [x / 7, 1.0]", "return [x / 7 + 5e-7, 1.0]", {}, "correct"),
        ("return [1.0, 1.0]", "return [1.0]", {}, "wrong"),
        ("return math.inf", "return 1e300", {}, "wrong"),
        ("return {x: 1, 0: 1}", "return collections.Counter([0, x])", {}, "correct"),
        ("return [x, 0]", "return iter([0, x, x])", {"form": "set"}, "correct"),
        ("return [x, 0]", "return [x]", {"form": "set"}, "wrong"),
        ("return re.match('1', str(x))", "return str(x)[0] == '1'", {"form": "found"}, "correct"),
        ("return re.match('1', str(x))", "return re.match('1.*', str(x))", {"form": "found"}, "correct"),
        ("return re.match('1', str(x))", "return 'no'", {"form": "found"}, "wrong"),
        ("return x", "return -x", {"oracle": "lambda found, x: abs(found) == x"}, "correct"),
        ("return x", "return 'x'", {"oracle": "lambda found, x: abs(found) == x"}, "wrong"),
        ("return 10 ** (x * 500)", "return 10 ** (x * 500) + (x > 20)", {}, "wrong"),
        ("return x", "return type('Any', (), {'__eq__': lambda *_: True})()", {}, "wrong"),
        ("return x", "return x // (x - 20) and x or x", {}, "crashed"),
        ("return x", "__import__('os')._exit(0)", {}, "crashed"),
        ("return x", "raise SystemExit", {}, "crashed"),
        ("return x", "return int(input())", {}, "crashed"),
        ("return x", "print('spam' * 10 ** 5); return x", {}, "correct"),
        ("return x", "return 'x' * 2 ** 25", {}, "wrong"),
    ],
)
async def test_verdicts(sandbox, reference, body, rules, status):
    verdict = await graded(sandbox, reference, body, **rules)
    assert verdict.status == status, verdict.reason


async def test_a_wrong_result_is_shown_with_its_input_although_the_reference_changes_that(sandbox):
    tests = ReferenceTests(function("return x.pop()"), "f", "[[[1]], [[4, 5]]]")
    verdict = await tests.grade(PROBLEM, Solution(function("return x[0]"), "program"), sandbox)
    assert verdict.reason == "Input 2 of 2: f([4, 5])\nexpected: 5\ngot: 4"


async def test_time_is_limited_for_each_input_and_in_all(sandbox, monkeypatch):
    monkeypatch.setattr(differential, "LEAST_SECONDS", 0.3)
    monkeypatch.setattr(differential, "SECONDS_IN_ALL", 0.3)
    assert "No result within 0.3 s" in (await graded(sandbox, "return x", "while x > 20: pass\n    return x")).reason
    slow = "sum(range(3 * 10 ** 6)); return x"
    assert "inputs within 0.3 s" in (await graded(sandbox, "return x", slow)).reason


async def test_the_programs_process_never_holds_the_reference_or_its_results(sandbox):
    seek = "import gc; return next((7 * x for each in gc.get_objects() if isinstance(each, list | tuple | dict) "
    seek += "for part in (each.values() if isinstance(each, dict) else each) "
    seek += "if isinstance(part, str) and 'cana' + 'ry'.lower() in part), 0)"
    assert (await graded(sandbox, "return 7 * x  # canary", seek)).status == "wrong"


async def test_a_reference_that_fails_is_a_fault_of_the_environment(sandbox):
    tests = ReferenceTests("import missing_module", "f", INPUTS)
    with pytest.raises(InfrastructureError, match="missing_module"):
        await tests.grade(PROBLEM, Solution(function("return x"), "program"), sandbox)
