from harness import Case, Problem
from harness.methods.egcfg.trace_text import render_trace
from harness.methods.tracing import TraceLimits, trace_case

PROBLEM = Problem("1", "t", "function", "", entry_point="f")
CASE = Case("assert f(2)", "f(2)")


async def rendered(program, sandbox, detail="full", **limits):
    trace = await trace_case(PROBLEM, program, CASE, sandbox, TraceLimits(**limits))
    return render_trace(PROBLEM, CASE, trace, detail).split("\n")


async def test_depths_and_types_are_named_where_they_are_new(sandbox):
    program = "def g(k):\n    return k / 4\ndef f(n):\n    n += 1\n    n = g(n)\n    return n[0]"
    assert await rendered(program, sandbox) == [
        "call f(n: int = 2)",
        "n += 1 -> n = 3",
        "n = g(n)",
        "[2] call g(k: int = 3)",
        "[2] return k / 4",
        "[2] returned 0.75",
        "-> n: float = 0.75",
        "return n[0]",
        "raised TypeError: 'float' object is not subscriptable",
    ]
    assert await rendered(program, sandbox, "minimal") == [
        "-> n: float = 0.75",
        "raised TypeError: 'float' object is not subscriptable",
    ]


async def test_the_whole_state_is_given_again_after_a_gap(sandbox):
    program = "def f(n):\n    for i in range(50):\n        pass\n    print('done')"
    assert await rendered(program, sandbox, head=2, tail=2) == [
        "call f(n: int = 2)",
        "for i in range(50):",
        "... 100 steps left out ...",
        "-> n: int = 2, i: int = 49",
        "print('done')",
        "returned None",
        "printed 'done\\n'",
    ]
