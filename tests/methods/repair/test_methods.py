"""Each method mends a wrong program through the feedback that is its own."""

from dataclasses import replace

import pytest

from harness.checking import parse_cases
from harness.methods.repair.ldb import Ldb
from harness.methods.repair.lpw import Lpw
from harness.methods.repair.mapcoder import MapCoder
from harness.methods.repair.mgdebugger import MgDebugger
from harness.methods.repair.self_debug import SelfDebug
from tests.methods.repair.scripts import FUNCTION, PROGRAMS, RIGHT, SNIPPET, STDIO, WRONG, fenced, prompts, run, steps


def assert_mended(solved):
    assert not solved.attempts[0].accepted
    assert solved.best.accepted
    assert solved.best.tags["format_errors"] == 0


@pytest.mark.parametrize(
    ("feedback", "own_steps"),
    [("simple", []), ("unit_test", []), ("explanation", ["explain"]), ("trace", ["simulate"])],
)
async def test_self_debug_gives_the_feedback_of_its_style(sandbox, feedback, own_steps):
    script = [fenced(WRONG), *["It doubles each."] * len(own_steps), fenced(RIGHT)]
    solved, requests = await run(SelfDebug(feedback=feedback), FUNCTION, script, sandbox)
    assert_mended(solved)
    assert steps(solved) == ["draft", *own_steps, "revise"]
    seen = "\n".join(message.content for message in requests[-1].messages)
    assert WRONG in seen
    assert ("assert total([3, 4]) == 25\nIt returned: 14" in seen) == (feedback != "simple")
    assert ("It doubles each." in seen) == bool(own_steps)


@pytest.mark.parametrize(
    ("kind", "feedback"), [("stdio", "Expected output:\n49\nActual output:\n14\n"), ("snippet", "Error: IndexError")]
)
async def test_self_debug_mends_scripts_and_snippets(sandbox, kind, feedback):
    problem, wrong, right = PROGRAMS[kind]
    solved, _ = await run(SelfDebug(feedback="unit_test"), problem, [fenced(wrong), fenced(right)], sandbox)
    assert_mended(solved)
    assert feedback in prompts(solved, "revise")[0]


async def test_ldb_shows_real_values_around_each_block_and_passes_on_the_verdicts(sandbox):
    verdicts = "\n".join(f"Block {n}: {'incorrect, doubles' if n in (3, 5) else 'correct'}" for n in range(1, 8))
    solved, _ = await run(Ldb(), FUNCTION, [fenced(WRONG), verdicts, fenced(RIGHT)], sandbox)
    assert_mended(solved)
    (judge,) = prompts(solved, "judge")
    assert "# before: xs = [3, 4], s = 0, x = 3\ns += x * 2\n# after: xs = [3, 4], s = 6, x = 3\n" in judge
    assert "# returned: 14" in judge
    assert "block 3 and block 5." in prompts(solved, "regenerate")[0]


@pytest.mark.parametrize("length", [10, 1000])
async def test_ldb_keeps_the_first_and_last_five_blocks(sandbox, length):
    problem = replace(FUNCTION, visible_tests=parse_cases(f"assert total([1] * {length}) == {length}"))
    solved, _ = await run(Ldb(), problem, [fenced(WRONG), "", fenced(RIGHT)], sandbox)
    start, end = prompts(solved, "judge")[0].split("are left out")
    assert (start.count("[Block"), end.count("[Block")) == (5, 5)
    assert "\ns = 0\n" in start
    assert f"# returned: {2 * length}" in end
    assert solved.best.tags["format_errors"] == 1


async def test_ldb_gives_the_failure_alone_when_nothing_can_be_traced(sandbox):
    solved, _ = await run(Ldb(), FUNCTION, [fenced("def total(xs):\n    return (("), fenced(RIGHT)], sandbox)
    assert_mended(solved)
    assert "SyntaxError" in prompts(solved, "regenerate_untraced")[0]


@pytest.mark.parametrize(("kind", "shown"), [("stdio", "# after: n = 7"), ("snippet", "# raised: IndexError")])
async def test_ldb_traces_scripts_and_snippets(sandbox, kind, shown):
    problem, wrong, right = PROGRAMS[kind]
    solved, _ = await run(Ldb(), problem, [fenced(wrong), "Block 1: incorrect", fenced(right)], sandbox)
    assert_mended(solved)
    assert shown in prompts(solved, "judge")[0]


TREE = """\
def total(xs):
    return sum(squares(xs))

def squares(xs):
    return [square(x) for x in xs]

def square(x):
    return x * 2"""


async def test_mgdebugger_mends_a_leaf_by_its_derived_tests_and_merges_the_fix(sandbox):
    script = [
        fenced(WRONG),
        fenced(TREE),
        fenced("assert square(2) == 4\nassert square(3) == 9"),
        "x is 3, and x * 2 is 6.\n" + fenced("import math\ndef square(x):\n    return math.prod([x, x])"),
    ]
    solved, requests = await run(MgDebugger(), FUNCTION, script, sandbox)
    assert_mended(solved)
    assert steps(solved) == ["draft", "decompose", "derive_tests", "mend"]
    assert "assert square(3) == 9\nIt returned: 6" in prompts(solved, "mend")[0]
    assert "return sum(squares(xs))" in solved.best.solution.text
    assert [request.temperature for request in requests] == [0, 0.8, 0.8, 0.8]


async def test_mgdebugger_leaves_passing_helpers_alone_and_ends_at_the_root(sandbox):
    tree = TREE.replace("x * 2", "x * x").replace("sum(", "len(")
    tests = ["assert square(3) == 9", "assert squares([3]) == [9]"]
    root = "def total(xs):\n    return sum(squares(xs))"
    solved, _ = await run(MgDebugger(), FUNCTION, map(fenced, [WRONG, tree, *tests, root]), sandbox)
    assert_mended(solved)
    assert "assert total([3, 4]) == 25\nIt returned: 2" in prompts(solved, "mend")[0]


async def test_mgdebugger_gives_up_on_a_helper_after_three_repairs(sandbox):
    tree = "def total(xs):\n    return one()\ndef one():\n    return 1"
    script = map(fenced, [WRONG, tree, "assert one() == 2", *["def one():\n    return 1"] * 3, RIGHT])
    solved, _ = await run(MgDebugger(), FUNCTION, script, sandbox)
    assert_mended(solved)
    assert ["function `one`" in prompt for prompt in prompts(solved, "mend")] == [True, True, True, False]


async def test_mgdebugger_tests_a_scripts_helpers_without_running_the_script(sandbox):
    tree = "def read():\n    return int(input())\ndef square(x):\n    return x * 2\nn = read()\nprint(square(n))"
    script = map(fenced, [PROGRAMS["stdio"][1], tree, "assert square(7) == 49", "def square(x):\n    return x * x"])
    solved, _ = await run(MgDebugger(), STDIO, script, sandbox)
    assert_mended(solved)
    assert "assert square(7) == 49\nIt returned: 14" in prompts(solved, "mend")[0]


RECALLED = "Problem 1: Add cubes.\nProblem 2: Add halves.\nTutorial: Keep a running sum."
PLANNED = [RECALLED, "Plan: cube way", "Confidence: 40", "Plan: half way", "Confidence: 90"]


async def test_mapcoder_follows_plans_by_confidence_and_revises_plan_and_code_together(sandbox):
    still_wrong = WRONG.replace("2", "3")
    script = [
        *PLANNED,
        fenced(WRONG),
        f"Plan: triple\n{fenced(still_wrong)}",
        fenced(WRONG),
        fenced(WRONG),
        fenced(RIGHT),
    ]
    solved, _ = await run(MapCoder(recalls=2, rounds=2), FUNCTION, script, sandbox)
    assert_mended(solved)
    assert ["Add cubes." in prompt for prompt in prompts(solved, "plan")] == [True, False]
    first, second = prompts(solved, "code")
    assert "half way" in first and "cube way" in second and "Keep a running sum." in first
    assert "### Plan\ntriple\n" in prompts(solved, "debug")[1]
    assert "It returned: 21" in prompts(solved, "debug")[1]


async def test_mapcoder_returns_its_last_program_when_none_passes(sandbox):
    worse = "def total(xs):\n    return 1"
    solved, _ = await run(MapCoder(recalls=2, rounds=0), FUNCTION, [*PLANNED, fenced(WRONG), fenced(worse)], sandbox)
    assert [attempt.score for attempt in solved.attempts] == [0.5, 0]
    assert worse in solved.best.solution.text


async def test_mapcoder_mends_a_snippet(sandbox):
    _, wrong, right = PROGRAMS["snippet"]
    script = [*PLANNED, fenced(wrong), f"Plan:\n1. Count from the end.\n{fenced(right)}"]
    solved, _ = await run(MapCoder(recalls=2), SNIPPET, script, sandbox)
    assert_mended(solved)
    assert solved.best.trace["program"].strip() == right


async def test_a_missing_rating_is_asked_for_again_and_counted(sandbox):
    script = [*PLANNED[:4], "It looks fine.", "95", fenced(RIGHT)]
    solved, _ = await run(MapCoder(recalls=2), FUNCTION, script, sandbox)
    assert "half way" in prompts(solved, "code")[0]
    assert solved.best.tags["format_errors"] == 1


YES, NO = "\nVerdict: correct", "\nVerdict: incorrect"


async def test_lpw_compares_the_printed_trace_with_the_failing_tests_walkthrough(sandbox):
    printing = WRONG.replace("* 2", "* 2\n        print('s is', s)")
    script = [
        *["Plan: double", "empty" + YES, "6 then 14" + NO],
        *["Plan: square", "nothing to add" + YES, "8 then 25" + YES, "8 should be 9" + NO],
        *["nothing to add" + YES, "9 then 25" + YES, YES],
        *[fenced(WRONG), fenced(printing), "It doubles.", "6 is not 9.", fenced(RIGHT)],
    ]
    solved, _ = await run(Lpw(), FUNCTION, script, sandbox)
    assert_mended(solved)
    assert solved.best.tags["plan_verified"] is True
    assert "6 then 14" in prompts(solved, "revise_plan")[0]
    assert "8 should be 9" in prompts(solved, "walk")[-1]
    assert "### Plan\nsquare\n" in prompts(solved, "code")[0]
    (analyse,) = prompts(solved, "analyse")
    assert "s is 6\ns is 14" in analyse and "9 then 25" in analyse and "nothing to add" not in analyse
    assert "It doubles." in prompts(solved, "refine")[0] and "6 is not 9." in prompts(solved, "refine")[0]


async def test_lpws_print_statements_never_reach_a_scripts_output(sandbox):
    _, wrong, right = PROGRAMS["stdio"]
    script = ["Plan: square", YES, YES, fenced(wrong), fenced(wrong + "\nprint('n is', n)"), "a", "b", fenced(right)]
    solved, _ = await run(Lpw(), STDIO, script, sandbox)
    assert_mended(solved)
    assert "n is 7" in prompts(solved, "analyse")[0]
    assert not any("n is" in attempt.solution.text for attempt in solved.attempts)


async def test_lpw_has_no_answer_when_no_plan_verifies(sandbox):
    solved, _ = await run(Lpw(plan_rounds=2), FUNCTION, ["Plan: a", NO, "Plan: b", NO], sandbox)
    assert solved.best.solution.failure == "no_answer"
    assert solved.best.tags["plan_verified"] is False
    assert steps(solved) == ["plan", "walk", "revise_plan", "walk"]
