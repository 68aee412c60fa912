import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.methods.repair.blocks import split_blocks
from harness.methods.repair.parsers import (
    read_asserts,
    read_block_verdicts,
    read_plan,
    read_rating,
    read_recalls,
    read_verdict,
)
from harness.methods.repair.source import definition, helpers_of, merge, without_streams
from harness.methods.tracing import TraceLimits, trace_case
from harness.replies import parse
from tests.methods.repair.scripts import FUNCTION


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("The sum is wrong at first, then 25.\n**Verdict:** Correct.", True),
        ("Verdict: correct\nOn reflection, the verdict is incorrect", False),
        ("Verdict: the plan does not match", False),
        ("Yes.", True),
        ("### Verdict\n\n**Correct**\n\nThis verdict covers every step.", True),
        ("Verdict: correct or incorrect", None),
        ("We add the correct squares one by one and", None),
    ],
)
def test_verdicts(reply, verdict):
    assert read_verdict(reply) is verdict


@pytest.mark.parametrize(
    "reply",
    [
        "Block 1: correct, no fault.\nBlock 2: incorrect; the correct power is 2.\nBlock 9: correct",
        "1. **Block 1** sets right = 0, which is correct.\n\n### Block 2\nThis isn't right.",
        '{"block": "BLOCK-1", "correct": true, "why": "a"}\n{"block": "BLOCK-2", "correct": false, "why": "b"}',
        "1: correct, as it should.\n\n2: `incorrect`, as it doubles.",
        "| Block | Verdict |\n|---|---|\n| 1 | **correct** |\n| 2 | incorrect |",
        "### Block 1\n```python\nwrong = 0\n```\nIt is correct.\n### Block 2\nIt loops correctly.\n**Incorrect**",
    ],
)
def test_block_verdicts(reply):
    assert read_block_verdicts(reply, 3) == {1: True, 2: False}


@pytest.mark.parametrize(
    ("reply", "rating"),
    [
        ("Step 2 is weak.\n**Confidence:** 85%", 85),
        ("<confidence>\n70\n</confidence>", 70),
        ("My confidence is 8/10.", 80),
        ("Confidence: 0.9", 90),
        ("Confidence: 0", 0),
        ("### Confidence\n\n**85**", 85),
        ("**Confidence (0-100):** 85", 85),
        ("Confidence: 85\n\nThe score would be 100 with a check for empty lists.", 85),
        (" 100.", 100),
        ("Confidence: 0 to 100", None),
        ("Confidence: 1000", None),
        ("Confidence: -5", None),
        ("1. It adds 3 numbers.", None),
    ],
)
def test_ratings(reply, rating):
    assert read_rating(reply) == rating


@pytest.mark.parametrize(
    "reply",
    [
        "Problem 1: cubes\nProblem 2: halves\nProblem 3: more\nTutorial: sums",
        "Sure.\n### Problem 1\ncubes\n\n**Problem 2:** cubes\n**Problem 3:** halves\n## Tutorial\nsums",
        "## Problem 1\ncubes\n**Example 1:** none\n## Problem 2\nhalves\n## Tutorial\nsums",
        "<problem>\ncubes\n</problem>\n<problem>\nhalves\n</problem>\n<algorithm>\nsums\n</algorithm>",
    ],
)
def test_recalls(reply):
    examples, tutorial = read_recalls(reply, 2)
    assert [text.split()[0] for text in (*examples, tutorial)] == ["cubes", "halves", "sums"]


def test_a_plan_ends_where_code_begins():
    assert read_plan("**Plan:**\n1. Add `x`.\n```python\ndef f(): ...\n```") == "1. Add `x`."
    steps = "1. Add:\n   ```python\n   x += 1\n   ```\n2. Return."
    assert read_plan(f"For\n```python\ndef f(x): ...\n```\n{steps}\n```python\ndef f(x): return x\n```") == steps


def test_derived_tests_are_the_distinct_whole_asserts_on_the_function():
    reply = "- `assert f(1) == 1`\nassert f(1)==1\nassert g(1)\nassert f(\n  [2],\n) == 2\nassert f(3) == [3,"
    assert [case.source for case in read_asserts(reply, "f", 5)] == ["assert f(1) == 1", "assert f([2]) == 2"]
    assert len(read_asserts(reply, "f", 1)) == 1


PIECES = ["Block ", "1", "0", "/", ".", ":", "\n", " ", "Confidence", "Verdict", "correct", "assert f(", ")", "\ud800"]


def check_bounds(reply):
    assert 0 <= (read_rating(reply) or 0) <= 100
    assert set(read_block_verdicts(reply, 2)) <= {1, 2}
    assert len(read_recalls(reply, 2)[0]) <= 2
    assert read_plan(reply) in reply
    assert read_verdict(reply) in (True, False, None)
    assert all(parse(case.source) for case in read_asserts(reply, "f", 2))


@given(st.lists(st.sampled_from([*PIECES, "Problem ", "```py", "\0"]), max_size=30).map("".join))
def test_any_reply_is_read_within_bounds(reply):
    check_bounds(reply)


@pytest.mark.parametrize("piece", [" ", "\n", "1", "Block 1\n", "score ", "assert f(\n"])
def test_long_repetitive_replies_are_read(piece):
    check_bounds(piece * (200_000 // len(piece)))


def test_helpers_come_after_those_they_call_and_cycles_end():
    program = "def f(x): return a(b(x))\ndef a(x): return b(x) + f(x)\ndef b(unused): return unused\ndef unused(): b(1)"
    assert helpers_of(program, "f", 8) == ["b", "a"]
    assert helpers_of(program, "f", 1) == ["a"]


def test_merging_keeps_the_rest_of_the_program_in_its_order():
    program = "import os; import re\n@cache\ndef f(x):\n    return 1\n\nprint(f(2))  # shown"
    patch = "import re\nK = 3\ndef f(x):\n    return K"
    merged = merge(program, patch, "f")
    assert merged == "import os; import re\nK = 3\n\ndef f(x):\n    return K\n\nprint(f(2))  # shown"
    assert definition(merged, "f") == "def f(x):\n    return K"


def test_whatever_depends_on_input_is_left_out_of_a_scripts_helpers():
    script = (
        "import sys\nM = 7\nget = sys.stdin.readline\nn = int(get())\ndef g(): return n\ndef f(n): return n % M\nf(n)"
    )
    assert without_streams(script) == "import sys\nM = 7\ndef f(n): return n % M\n"


async def test_blocks_end_at_branches_and_not_at_calls(sandbox):
    program = """\
def one():
    return 1
def total(xs):
    a = one()
    b = max(
        a, 2
    )
    if b > 5:
        b = 0
    while a < 2:
        a += 1
    return a
"""
    trace = await trace_case(FUNCTION, program, FUNCTION.visible_tests[0], sandbox, TraceLimits())
    blocks = split_blocks(program, trace)
    first = "a = one()\nb = max(\n    a, 2\n)\nif b > 5:"
    assert [b.source for b in blocks] == [first, "return 1", "while a < 2:", "a += 1", "while a < 2:", "return a"]
    assert (blocks[0].before, blocks[0].after) == ("xs = []", "xs = [], a = 1, b = 2")
