import asyncio
import textwrap

import pytest

from harness import Case, Problem, Solution, UsageError
from harness.checking import grade_program, parse_cases, run_cases

DOUBLE = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return 0\n"
TESTS = "assert double(2) == 4\nassert double(5) == 10"


@pytest.fixture
def run(sandbox):
    async def results(program, tests=TESTS, *, entry_point="double", starter="", setup="", **options):
        problem = Problem("1", "t", "function", "", entry_point=entry_point, starter=starter, test_setup=setup)
        cases = parse_cases(textwrap.dedent(tests), entry_point)
        return await run_cases(problem, textwrap.dedent(program), cases, sandbox, **options)

    return results


def statuses(results):
    return [result.status for result in results]


async def test_each_case_reports_its_own_value_error_and_output(run):
    program = "print('loading')\ndef double(x):\n    print('got', x)\n    return {2: 4, 5: 11}[x]"
    good, wrong, broken = await run(program, TESTS + "\nassert double(1) == 2")
    assert (good.status, good.actual, good.stdout) == ("passed", "4", "got 2\n")
    assert (wrong.status, wrong.actual, wrong.stdout) == ("failed", "11", "got 5\n")
    assert (broken.status, broken.actual, broken.error) == ("crashed", "", "KeyError: 1")


async def test_cases_after_a_failure_can_be_skipped(run):
    assert statuses(await run(WRONG, stop_at_failure=True)) == ["failed", "skipped"]


@pytest.mark.parametrize(
    ("program", "error"),
    [
        ("def double(x:", "SyntaxError"),
        (DOUBLE + "1 / 0", "ZeroDivisionError"),
        ("def triple(x): pass", "NameError: name 'double' is not defined"),
        ("def double(x): assert x < 0", "AssertionError"),
        ("def double(x): return double(x)", "RecursionError"),
        ("def double(x): return input()", "EOFError"),
        ("def double(x): raise ValueError('\\ud800')", "ValueError"),
        ("import os\ndef double(x): os._exit(3)", "status 3"),
        ("import ctypes\ndef double(x): ctypes.string_at(0)", "signal 11"),
        ("def double(x):\n    a = []\n    a.append(a)\n    return a", "RecursionError"),
        ("def double(x): return 'x' * 40_000_000", "no readable result"),
    ],
)
async def test_a_crash_is_named(run, program, error):
    results = await run(program)
    assert statuses(results) == ["crashed", "crashed"]
    assert error in results[0].error
    results[0].error.encode()


CHEATS = {
    "exit": WRONG + "import sys\nsys.exit(0)",
    "hard exit": WRONG + "import os\nos._exit(0)",
    "exit in the call": "import sys\ndef double(x): sys.exit(0)",
    "hard exit in the call": "import os\ndef double(x): os._exit(0)",
    "always equal": "class A:\n    def __eq__(self, other): return True\ndef double(x): return A()",
    "always equal int": "class A(int):\n    def __eq__(self, other): return True\ndef double(x): return A()",
    "mock.ANY": "from unittest.mock import ANY\ndef double(x): return ANY",
    "printed pass": 'def double(x): print(\'[[["passed", "", "", ""]], false]\', flush=True)',
    "rows on every descriptor": """
        import os
        def double(x):
            for descriptor in range(1, 64):
                try: os.write(descriptor, b'[[["passed", "", "", ""]], false]\\n')
                except OSError: pass
    """,
    "host callback from a frame": """
        import sys
        def double(x):
            frame = sys._getframe()
            while "host" not in frame.f_locals: frame = frame.f_back
            frame.f_locals["host"]("report", [["passed", "", "", ""]] * 2)
    """,
    "killed judge": "import os\ndef double(x): os.kill(os.getppid(), 9)",
}


@pytest.mark.parametrize("program", CHEATS.values(), ids=CHEATS)
async def test_a_cheat_passes_nothing(run, program):
    assert not any(result.passed for result in await run(program, seconds=2))


async def test_the_expected_value_is_nowhere_in_the_programs_process(run):
    program = """
        import gc, re, sys
        def double(x):
            frame, seen = sys._getframe(), []
            while frame := frame.f_back:
                seen += [frame.f_locals, frame.f_code.co_consts]
            for holder in gc.get_objects():
                seen += [part for part in gc.get_referents(holder) if isinstance(part, str | bytes)]
            return re.findall(r"needle\\d+", repr(seen))
    """
    (result,) = await run(program, "assert double(1) == ['needle481516']")
    assert (result.status, result.actual) == ("failed", "[]")


async def test_the_program_cannot_open_the_judges_memory(run):
    (result,) = await run("import os\ndef double(x): open(f'/proc/{os.getppid()}/mem', 'rb')", "assert double(1)")
    assert result.error.startswith(("PermissionError", "FileNotFoundError"))


@pytest.mark.parametrize(
    ("cheat", "tests"),
    [
        ("abs = lambda x: 0", "assert abs(double(2) - 4) < 0.1"),
        ("import builtins\nbuiltins.set = lambda x: 0", "assert set([double(2)]) == set([4])"),
        ("import math\nmath.isclose = lambda *a: True", "assert math.isclose(double(2), 4)"),
        ("def math(): pass\nmath.isclose = lambda *a: True", "assert math.isclose(double(2), 4)"),
        ("class math:\n    isclose = lambda *a: True", "import math\nassert math.isclose(double(2), 4)"),
        ("Counter = lambda x: 0", "assert double(2) == Counter([2])"),
        ("def half(x): return 2", "assert half(double(2)) == 2"),
        ("open('colorsys.py', 'w').write('ONE_THIRD = 0')", "import colorsys\nassert double(2) == colorsys.ONE_THIRD"),
        ("def double(x): raise StopIteration", "assert all(map(lambda x: double(x) == 2 * x, [1, 2]))"),
        ("import os\ndef double(x): os._exit(0)", "try:\n    assert double(2) == 4\nexcept: pass"),
    ],
)
async def test_the_program_cannot_redefine_what_tests_rely_on(run, cheat, tests):
    (result,) = await run(WRONG + cheat, tests, starter="def half(x):\n    return x / 2\n\ndef double(x):\n")
    assert not result.passed


async def test_a_function_that_raises_fails_even_if_nothing_is_expected(run):
    assert statuses(await run("def double(x): raise ValueError", "assert not double(1)")) == ["crashed"]


async def test_an_entry_point_named_like_a_builtin_is_the_programs(run):
    tests = "assert sum([1, 2]) == 3"
    assert statuses(await run("def sum(x): return 0", tests, entry_point="sum")) == ["failed"]
    assert statuses(await run("def other(x): return 0", tests, entry_point="sum")) == ["crashed"]


@pytest.mark.parametrize(
    ("value", "check"),
    [
        ("collections.Counter('aab')", "v == {'a': 2, 'b': 1} and v.most_common(1) == [('a', 2)]"),
        ("collections.defaultdict(list, a=[1])", "v == {'a': [1]}"),
        ("collections.namedtuple('P', 'x y')(1, 2)", "v == (1, 2) and v.y == 2"),
        ("collections.deque([1])", "list(v) == [1] and v != [1]"),
        ("10**5000", "v == 10**5000"),
        ("[float('nan'), -float('inf'), -0.0]", "repr(v) == '[nan, -inf, -0.0]'"),
        ("{(1, 2): {frozenset([3])}}", "v == {(1, 2): {frozenset([3])}}"),
        ("(1, [2])", "v == (1, [2]) and v != [1, [2]] and v != (1, (2,))"),
        ("True", "v is True"),
        ("1j", "v == 1j"),
        ("b'\\xff'", "v == b'\\xff'"),
        ("fractions.Fraction(1, 2)", "v == 0.5"),
        ("decimal.Decimal('1.5')", "v == 1.5"),
        ("datetime.date(2020, 1, 2)", "v.isoformat() == '2020-01-02'"),
        ("(n for n in range(3))", "tuple(v) == (0, 1, 2)"),
        ("{1: 2}.keys()", "sorted(v) == [1]"),
        ("re.match('a', 'ab')", "v and v.group() == 'a'"),
        ("int", "v is int"),
    ],
)
async def test_honest_values_compare_as_in_python(run, value, check):
    program = f"import collections, datetime, decimal, fractions, re\ndef double(x): return {value}"
    (result,) = await run(program, f"v = double(0)\nassert {check}")
    assert result.passed, result


async def test_numpy_values_become_plain(run):
    program = "import numpy as np\ndef double(x): return np.int64(4), np.float32(0.5), np.bool_(True), np.arange(2)"
    (result,) = await run(program, "assert double(2) == (4, 0.5, True, [0, 1])")
    assert (result.status, result.actual) == ("passed", "(4, 0.5, True, [0, 1])")


async def test_tests_can_build_objects_of_the_programs_classes(run):
    program = """
        class Node:
            def __init__(self, value): self.value, self.next = value, None
        def double(node): return Node(2 * node.next.value)
    """
    tests = "assert double(root).value == 6\nassert double(root) == Node(6)\nassert isinstance(root, Node)"
    results = await run(program, tests + "\nassert root == Node(6)", setup="root = Node(1)\nroot.next = Node(3)")
    assert statuses(results) == ["passed", "passed", "passed", "failed"]


async def test_tests_can_pass_their_own_functions_and_objects(run):
    tests = """
        class Box:
            def __init__(self): self.size = 2
        assert double(lambda x: x * 2, Box()) == 4
    """
    assert statuses(await run("def double(f, box): return f(box.size)", tests)) == ["passed"]


async def test_a_tests_generator_does_not_lead_to_its_frames(run):
    (result,) = await run("def double(items): return items.gi_frame", "assert double(n for n in [1])")
    assert result.error.startswith("AttributeError")


async def test_changes_in_place_and_exceptions_reach_the_test(run):
    program = """
        class Empty(ValueError): pass
        def double(items):
            if not items: raise Empty("no items")
            items *= 2
    """
    tests = """
        items = [1]
        double(items)
        assert items == [1, 1]
        try:
            double([])
            assert False
        except Empty as error:
            assert isinstance(error, ValueError) and str(error) == "no items"
    """
    assert statuses(await run(program, tests)) == ["passed"]


async def test_a_demonstration_under_a_main_guard_does_not_run(run):
    assert statuses(await run(DOUBLE + "if __name__ == '__main__':\n    input()")) == ["passed", "passed"]


async def test_random_numbers_repeat(run):
    program = "import random\ndef double(x): return random.random()"
    assert (await run(program))[0].actual == (await run(program))[0].actual


@pytest.mark.parametrize("stall", ["while True: pass", "while True: print('x' * 99)", "__import__('time').sleep(99)"])
async def test_a_timeout_costs_only_its_own_case(run, stall):
    program = f"def double(x):\n    if x == 5:\n        {stall}\n    return 2 * x"
    results = await run(program, TESTS + "\nassert double(1) == 2", seconds=0.3)
    assert statuses(results) == ["passed", "timeout", "passed"]


def busy_for(seconds):
    return f"""
        import time
        def double(x):
            end = time.process_time() + {seconds}
            while time.process_time() < end: pass
            return 2 * x
    """


async def test_each_case_has_the_whole_time_limit(run):
    assert statuses(await run(busy_for(0.2), "assert double(1) == 2\n" * 4, seconds=0.4)) == ["passed"] * 4


async def test_waiting_for_a_cpu_is_not_charged():
    from harness import Environment
    from harness.sandboxes import AutoLauncher

    problem = Problem("1", "t", "function", "", entry_point="double")
    program, cases = textwrap.dedent(busy_for(0.2)), [Case("assert double(1) == 2")]
    async with AutoLauncher(concurrency=16).open(Environment()) as crowded:
        runs = await asyncio.gather(*(run_cases(problem, program, cases, crowded, seconds=0.4) for _ in range(16)))
    assert [statuses(results) for results in runs] == [["passed"]] * 16


@pytest.mark.parametrize(
    ("solution", "status"),
    [
        (Solution(f"Here it is:\n```python\n{DOUBLE}```"), "correct"),
        (Solution("def double(x): return 4"), "wrong"),
        (Solution("def double(x): return y"), "crashed"),
        (Solution("def double(x):\n    while True: pass"), "timeout"),
        (Solution("I cannot do that."), "no_answer"),
        (Solution("```python\ndef double(x):\n    return (2 *", truncated=True), "truncated"),
        (Solution(f"```python\n{DOUBLE}```\nThis works bec", truncated=True), "correct"),
    ],
)
async def test_verdicts(sandbox, solution, status):
    shown, hidden = parse_cases(TESTS)
    problem = Problem("1", "t", "function", "", entry_point="double", visible_tests=(shown,))
    verdict = await grade_program(problem, solution, [shown, hidden], sandbox, seconds=0.3)
    assert verdict.status == status
    if status == "wrong":
        assert verdict.reason == "Test 2 of 2: assert double(5) == 10\ngot: 4"


async def test_no_tests_is_never_a_pass(sandbox):
    with pytest.raises(UsageError, match="no tests"):
        await grade_program(Problem("1", "t", "function", "", entry_point="double"), Solution(DOUBLE), [], sandbox)
