from harness import Case, Problem
from harness.methods.egcfg.trace_text import render_trace
from harness.methods.tracing import TraceLimits, trace_case
from harness.replies import parse

PROBLEM = Problem("1", "t", "function", "", entry_point="f")
CASE = Case("assert f(2)", "f(2)")
RAISED = "It raised TypeError: 'float' object is not subscriptable."


async def rendered(program, sandbox, detail="full", **limits):
    rows = render_trace(PROBLEM, CASE, await trace_case(PROBLEM, program, CASE, sandbox, TraceLimits(**limits)), detail)
    assert not any(map(parse, rows))  # none could be taken for code
    return rows


async def test_depths_and_types_are_named_where_they_are_new(sandbox):
    program = "def g(k):\n    return k / 4\ndef f(n):\n    n += 1\n    n = g(n)\n    return n[0]"
    assert await rendered(program, sandbox) == [
        "It entered f, where n is the int 2.",
        "It ran `n += 1`.",
        "Now n is 3.",
        "It ran `n = g(n)`.",
        "(Depth 2) It entered g, where k is the int 3.",
        "(Depth 2) It ran `return k / 4`.",
        "(Depth 2) It returned 0.75.",
        "Now n is the float 0.75.",
        "It ran `return n[0]`.",
        RAISED,
    ]
    assert await rendered(program, sandbox, "minimal") == ["At the end n is the float 0.75.", RAISED]
    assert await rendered(program, sandbox, "outcome") == [RAISED]


async def test_the_whole_state_is_given_again_after_a_gap(sandbox):
    program = "def f(n):\n    for i in range(50):\n        pass\n    print('done')"
    assert await rendered(program, sandbox, head=2, tail=2) == [
        "It entered f, where n is the int 2.",
        "It ran `for i in range(50):`.",
        "(100 steps are left out.)",
        "Now n is the int 2, i is the int 49.",
        "It ran `print('done')`.",
        "It returned None.",
        "It printed 'done\\n'.",
    ]
