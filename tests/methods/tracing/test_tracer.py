from dataclasses import replace

import pytest

from harness import Case, Problem
from harness.checking import parse_cases
from harness.methods.tracing import TraceLimits, Variable, trace_case

FUNCTION = Problem("1", "t", "function", "", entry_point="f")
SCRIPT = Problem("1", "t", "stdio", "")
SNIPPET = Problem("1", "t", "snippet", "")
CALL = Case("assert f(3) == 99", "f(3)", expected="99")
QUICK = TraceLimits(seconds=0.5, steps=5000)


def outline(trace):
    return [(event.kind, event.line, event.depth, event.value) for event in trace.events]


def state(event):
    return {variable.name: variable.value for variable in event.variables}


async def test_a_call_is_traced_without_its_assertion(sandbox):
    program = "def g(k):\n    return k / 2\ndef f(n):\n    half = g(n)\n    print('hi')\n    return [half]\n"
    trace = await trace_case(FUNCTION, program, CALL, sandbox)
    assert outline(trace) == [
        ("call", 3, 1, ""),
        ("line", 4, 1, ""),
        ("call", 1, 2, ""),
        ("line", 2, 2, ""),
        ("return", 2, 2, "1.5"),
        ("line", 5, 1, ""),
        ("line", 6, 1, ""),
        ("return", 6, 1, "[1.5]"),
    ]
    assert trace.events[-1].variables == (Variable("n", "int", "3"), Variable("half", "float", "1.5"))
    assert trace.events[1].source == "half = g(n)"
    assert (trace.ending, trace.result, trace.stdout) == ("returned", "[1.5]", "hi\n")


async def test_building_the_arguments_is_not_traced(sandbox):
    program = "class Box:\n    def __init__(self):\n        self.size = 1\ndef f(box):\n    return box.size"
    trace = await trace_case(FUNCTION, program, Case("assert f(Box())", "f(Box())"), sandbox)
    assert [event.function for event in trace.events] == ["f"] * 3
    assert state(trace.events[0]) == {"box": "Box(size=1)"}


async def test_an_exception_is_not_followed_by_a_return(sandbox):
    trace = await trace_case(FUNCTION, "def f(n):\n    return [][n]", CALL, sandbox)
    assert outline(trace)[-1] == ("exception", 2, 1, "IndexError: list index out of range")
    assert (trace.ending, trace.result) == ("raised", "IndexError: list index out of range")


async def test_a_long_run_keeps_its_first_and_last_events(sandbox):
    program = "def f(n):\n    seen = []\n    for i in range(1000):\n        seen.append(i)\n    return i"
    trace = await trace_case(FUNCTION, program, CALL, sandbox)
    assert [event.step for event in trace.events] == [*range(20), *range(1985, 2005)]
    assert trace.events[-1].step + 1 - len(trace.events) == 1965
    assert state(trace.events[4])["seen"] == "[0]"
    assert state(trace.events[-1])["i"] == trace.result == "999"


async def test_tests_keep_their_set_up_and_shared_state(sandbox):
    problem = replace(FUNCTION, test_setup="base = 4")
    program = "def f(n):\n    return n"
    single, shared = parse_cases("import math\nassert f(math.isqrt(base)) == 0\nx = 7\nassert f(x) == 0\nassert f(8)")
    assert (await trace_case(problem, program, single, sandbox)).result == "2"
    trace = await trace_case(problem, program, shared, sandbox)
    assert [event.value for event in trace.events if event.kind == "return"] == ["7", "8"]


@pytest.mark.parametrize("ending", ["", "solve()", "if __name__ == '__main__':\n    solve()\n    exit()"])
async def test_a_script_reads_and_writes_the_real_streams(sandbox, ending):
    program = f"def solve():\n    a, b = map(int, open(0).read().split())\n    print(a + b)\n{ending}"
    trace = await trace_case(SCRIPT, program, Case(stdin="2 5\n"), sandbox)
    assert (trace.ending, trace.stdout) == ("returned", "7\n")
    assert {"a": "2", "b": "5"} in map(state, trace.events)


async def test_only_a_snippets_own_lines_and_names_are_traced(sandbox):
    case = Case("unused = 1\nrows = [1, 2]\n[insert]\nprint(result)\n")
    trace = await trace_case(SNIPPET, "total = sum(rows)\nresult = total * 2\n", case, sandbox)
    assert outline(trace) == [("line", 1, 1, ""), ("line", 2, 1, ""), ("return", 2, 1, "")]
    assert state(trace.events[-1]) == {"rows": "[1, 2]", "total": "3", "result": "6"}


async def test_a_snippet_may_be_the_body_of_a_function(sandbox):
    case = Case("def f(x):\n[insert]\nresult = f(4)\n")
    trace = await trace_case(SNIPPET, "    return x + 1", case, sandbox)
    assert [(event.kind, event.line, event.value) for event in trace.events] == [("line", 1, ""), ("return", 1, "5")]


@pytest.mark.parametrize(
    ("body", "ending", "result"),
    [
        ("while True: n += 1", "timeout", "no result within 5000 steps"),
        ("while True:\n        try:\n            while True: pass\n        except BaseException: pass", "timeout", ""),
        ("while True: print('x' * 1000)", "timeout", "no result within"),
        ("return sum(range(10 ** 15))", "timeout", "no result within 0.5 s"),
        ("import time; time.sleep(600)", "timeout", "no result within 0.5 s"),
        ("return f(n + 1)", "raised", "RecursionError"),
        ("return input()", "raised", "EOFError"),
        ("return [0] * 10 ** 12", "raised", "MemoryError"),
        ("a = [[0] * 10 ** 6] * 10 ** 5; b = 'x' * 10 ** 7; c = 1 << 10 ** 7; return a", "returned", "[[0, 0"),
        ("a = []; a.append(a); return a", "returned", "[[[[[[...]]]]]]"),
        ("raise ValueError('\\ud800' * 10 ** 6)", "raised", "ValueError: ???"),
        ("import sys; sys.exit(3)", "raised", "SystemExit: 3"),
        ("import os; os._exit(0)", "died", ""),
        ("import sys; print('[0, 1', file=sys.stderr); return 1", "returned", "1"),
    ],
)
async def test_hostile_programs_give_a_bounded_trace(sandbox, body, ending, result):
    trace = await trace_case(FUNCTION, f"def f(n):\n    {body}", CALL, sandbox, QUICK)
    assert trace.ending == ending
    assert trace.result.startswith(result)
    assert 2 <= len(trace.events) <= 40
    assert len(trace.stdout) <= 2000
    assert all(len(variable.value) <= 200 for event in trace.events for variable in event.variables)


async def test_endless_runs_and_objects_give_the_same_trace_every_time(sandbox):
    program = (
        "import os, random\nclass Node:\n    def __repr__(self):\n        raise SystemExit\n"
        "def f(n):\n    node = Node(); node.next = map(str, {'b', 'a'}); file = open(os.path.abspath('x'), 'w')\n"
        "    while True:\n        n = random.random()"
    )
    first, second = [await trace_case(FUNCTION, program, CALL, sandbox, QUICK) for _ in range(2)]
    assert first == second
    assert first.events[-1].step == 4999
    assert state(first.events[-1])["node"] == "Node(next=<map object>)"


async def test_a_program_that_does_not_load_says_why(sandbox):
    trace = await trace_case(FUNCTION, "import no_such_module", CALL, sandbox)
    assert (trace.events, trace.result) == ((), "ModuleNotFoundError: No module named 'no_such_module'")
