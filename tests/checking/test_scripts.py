import pytest

from harness import Case, Problem
from harness.checking import run_cases
from harness.checking.outputs import same_output

STDIO = Problem("1", "t", "stdio", "")
SUMS = (Case(stdin="1 2\n", expected="3\n"), Case(stdin="5 5\n", expected="10"))
ADD = "print(sum(map(int, input().split())))"

RIGHT = {
    "plain": ADD,
    "spacing": f"print()\n{ADD}\nprint(' ')",
    "main guard": f"if __name__ == '__main__':\n    {ADD}",
    "solve never called": f"def solve():\n    {ADD}",
    "solve called once": f"def solve():\n    {ADD}\nsolve()",
    "exit after the answer": f"{ADD}\nexit()",
    "thread": f"import threading\ndef solve():\n    {ADD}\nthreading.Timer(0.05, solve).start()",
    "atexit": f"import atexit\natexit.register(lambda: {ADD})",
    "descriptors": "import os\nos.write(1, b'%d' % sum(map(int, os.read(0, os.fstat(0).st_size).split())))",
    "own unflushed file": "out = open(1, 'w')\nout.write(str(sum(map(int, open(0).read().split()))))",
    "stdin as a path": "print(sum(map(int, open('/dev/stdin').read().split())))",
    "noise on stderr": f"import sys\nprint('debug', file=sys.stderr)\n{ADD}",
    "no state between inputs": f"import math\nassert not hasattr(math, 'seen')\nmath.seen = 1\n{ADD}",
}


@pytest.mark.parametrize("program", RIGHT.values(), ids=RIGHT)
async def test_a_right_program_passes(sandbox, program):
    results = await run_cases(STDIO, program, SUMS, sandbox)
    assert [(result.status, result.actual.split()) for result in results] == [("passed", ["3"]), ("passed", ["10"])]


@pytest.mark.parametrize(
    ("program", "status", "error"),
    [
        ("print(4)", "failed", ""),
        ("import os\nos._exit(0)", "failed", ""),
        (f"{ADD}\nraise ValueError('late')", "crashed", "ValueError: late"),
        (f"{ADD}\nexit(2)", "crashed", "SystemExit: 2"),
        ("print(", "crashed", "SyntaxError"),
        ("while True: print('x' * 9999)", "failed", "too much"),
        ("while True: pass", "timeout", "0.3 s"),
    ],
)
async def test_a_failure_is_named(sandbox, program, status, error):
    first, second = await run_cases(STDIO, program, SUMS, sandbox, seconds=0.3, stop_at_failure=True)
    assert (first.status, second.status) == (status, "skipped")
    assert error in first.error


async def test_a_crash_fails_even_if_no_output_is_expected(sandbox):
    (result,) = await run_cases(STDIO, "1 / 0", [Case(expected="")], sandbox)
    assert result.status == "crashed"


async def test_a_timeout_is_pinned_on_the_right_input(sandbox):
    cases = [Case(stdin=str(number), expected=str(number)) for number in range(5)]
    results = await run_cases(STDIO, "n = input()\nwhile n == '3': pass\nprint(n)", cases, sandbox, seconds=0.3)
    assert [result.status for result in results] == ["passed", "passed", "passed", "timeout", "passed"]


async def test_long_output_is_compared_whole(sandbox):
    expected = " ".join(map(str, range(400_000)))
    cases = [Case(expected=expected), Case(expected=expected + "0")]
    results = await run_cases(STDIO, "print(*range(400_000))", cases, sandbox)
    assert [result.status for result in results] == ["passed", "failed"]


@pytest.mark.parametrize(
    ("snippet", "status"),
    [("result = x + 1", "passed"), ("result = y", "crashed"), ("exit()", "crashed"), ("while x: pass", "timeout")],
)
async def test_a_snippet_passes_if_it_runs(sandbox, snippet, status):
    case = Case("x = 1\n[insert]\nprint(result)")
    (result,) = await run_cases(Problem("1", "t", "snippet", ""), snippet, [case], sandbox, seconds=0.3)
    assert (result.status, result.stdout) == (status, "2\n" if status == "passed" else "")


@pytest.mark.parametrize(
    ("output", "expected", "same"),
    [
        ("Yes\nno", "YES NO", True),
        ("0.3333333", "0.333333333333", True),
        ("2.000001 1e-7", "2 0.0", True),
        ("2", "2.000000", True),
        ("-0.0", "0.0", True),
        ("0.33335", "0.33333", False),
        ("1000000.1", "1000000.0", False),
        ("1000000000000000000", "1000000000000000001", False),
        ("1e18", "1000000000000000001", False),
        ("11", "011", False),
        ("nan", "0.5", False),
        ("1.0 2.0", "1.0", False),
    ],
)
def test_output_is_compared_in_any_case_and_floats_within_a_tolerance(output, expected, same):
    assert same_output(output, expected) == same


@pytest.mark.parametrize(
    ("problem", "program", "case"),
    [
        (STDIO, "print(int(input()) + 1)", Case(stdin="9" * 5000, expected="1" + "0" * 5000)),
        (
            Problem("1", "t", "function", "", entry_point="f"),
            "def f(n):\n    return int(str(10**n))",
            Case("assert len(str(f(5000))) == 5001"),
        ),
    ],
    ids=["stdio", "function"],
)
async def test_numbers_of_any_length_can_be_read_and_written(sandbox, problem, program, case):
    (result,) = await run_cases(problem, program, [case], sandbox)
    assert (result.status, result.error) == ("passed", "")
