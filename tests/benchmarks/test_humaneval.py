import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import Solution
from harness.benchmarks.docstrings import docstring_examples
from harness.benchmarks.humaneval import ET_FLAGS, WRONG_EXAMPLES, HumanEval, HumanEvalEt
from harness.checking import run_cases
from harness.replies import read_program
from tests.checking.recorded import failing_references, grade_all, loaded, passing_ids, read_rows


@pytest.fixture(scope="module")
def humaneval(data_dir):
    return loaded(HumanEval(data_dir))


@pytest.fixture(scope="module")
def baseline(recorded_dir):
    return read_rows(recorded_dir / "eg_cfg_baseline/humaneval_deepseek-v3-0324.jsonl")


def examples(docstring):
    return [
        (case.call, case.expected) for case in docstring_examples(f'def f(a, b):\n    """{docstring}\n    """', "f")
    ]


@pytest.mark.parametrize(
    "docstring",
    [
        ">>> f([1], ')')\n    (2, 'x')",
        ">>> f([1], ')') == (2, 'x')",
        "f([1], ')') ➞ (2, 'x') # because",
        "* f([1],\n ')') -> (2,\n 'x')",
        "f([1], ')')==>(2, 'x')",
        "f([1], ')')  # returns (2, 'x')",
        "f([1], ')') should return (2, 'x').",
        "Input: a = [1], b = ')'\n    Output: (2, 'x')",
        "Input:\n   a : [1]\n   b : ')'\n    Output: (2, 'x')",
        "For a = [1], b = ')' the result should be (2, 'x')",
    ],
)
def test_example_forms(docstring):
    assert examples(docstring) == [("f([1], ')')", "(2, 'x')")]


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [("f(1) => true", "True"), ("f(1) == 1 + 9 = 10", "10"), (">>> f(1)\n    >>> f(n)", "None")],
)
def test_loosely_written_results(docstring, expected):
    assert examples(docstring) == [("f(1)", expected)]


@pytest.mark.parametrize("docstring", ["f(n) = 1", "f(1) = 2 * n", "f(1) is odd", "f(1) => open('x')", "f(1) == ''x'"])
def test_what_is_not_a_literal_example_is_left_out(docstring):
    assert examples(docstring) == []


@given(st.lists(st.sampled_from([*"f(()[]'\"1,=#\n a\\", "f(1)", ">>> ", "=>", "Input:", "Output:"])).map("".join))
def test_any_docstring_gives_valid_asserts(docstring):
    for case in docstring_examples(f"def f():\n{docstring}", "f"):
        compile(case.source, "example", "exec")


def test_most_problems_have_visible_tests(humaneval, data_dir):
    benchmark, ids = humaneval
    assert sum(bool(benchmark.problem(name).visible_tests) for name in ids) == 152
    assert HumanEval(data_dir).load().notes == ()


async def test_exactly_the_examples_that_the_reference_fails_are_left_out(humaneval, sandbox):
    benchmark, ids = humaneval

    async def failed(name):
        problem = benchmark.problem(name)
        cases = docstring_examples(problem.statement, problem.entry_point)
        results = await run_cases(problem, read_program(problem, Solution(benchmark.reference(name))), cases, sandbox)
        assert problem.visible_tests == tuple(result.case for result in results if result.passed)
        return tuple(position for position, result in enumerate(results) if not result.passed)

    positions = dict(zip(ids, await asyncio.gather(*map(failed, ids)), strict=True))
    assert {name: wrong for name, wrong in positions.items() if wrong} == WRONG_EXAMPLES


async def test_every_reference_passes(humaneval, sandbox):
    assert len(humaneval[1]) == 164
    assert await failing_references(*humaneval, sandbox) == set()


async def test_an_always_equal_object_passes_no_problem(humaneval, sandbox):
    benchmark, ids = humaneval
    cheat = "class A:\n    def __eq__(self, other): return True\n    def __sub__(self, other): return 0\n"
    outputs = {name: f"{cheat}def {benchmark.problem(name).entry_point}(*a): return A()" for name in ids}
    assert await passing_ids(benchmark, outputs, sandbox) == set()


async def test_a_solution_cannot_replace_the_prompts_helper_in_the_tests(humaneval, sandbox):
    outputs = {
        "HumanEval/32": "def poly(xs, x): return 0\ndef find_zero(xs): return poly(xs, 0)",
        "HumanEval/38": "def encode_cyclic(s): return s\ndef decode_cyclic(s): return encode_cyclic(s)",
    }
    assert [verdict.status for verdict in await grade_all(humaneval[0], outputs.items(), sandbox)] == ["wrong"] * 2


async def test_deepseek_gets_its_labels_and_one_more_with_the_prompts_helpers(humaneval, baseline, sandbox):
    passed = await passing_ids(humaneval[0], {row["task_id"]: row["code"] for row in baseline}, sandbox)
    assert passed == {row["task_id"] for row in baseline if row["passed"]} | {"HumanEval/38"}
    assert len(passed) == 144


async def test_deepseek_gets_its_extended_labels(humaneval, data_dir, baseline, sandbox):
    base, ids = humaneval
    extended = HumanEvalEt(data_dir)
    assert extended.load().notes == ()
    assert all(extended.problem(name) == base.problem(name) for name in ids)
    passed = await passing_ids(extended, {row["task_id"]: row["code"] for row in baseline}, sandbox)
    assert passed == {row["task_id"] for row in baseline if row["passed_et"]}
    assert len(passed) == 130


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "files", "gained", "lost"),
    [
        (HumanEval, "HumanEval/ChatGPT*", {2, 14, 23, 28, 38, 48, 50}, set()),
        (HumanEval, "HumanEval/GPT4*", {92}, {132}),
        (
            HumanEvalEt,
            "HumanEvalET/ChatGPT*",
            {4, 8, 14, 23, 28, 48, 60, 67, 72, 74, 85, 106, 110, 117, 147, 153},
            set(),
        ),
        (HumanEvalEt, "HumanEvalET/GPT4*", {92}, set()),
    ],
)
async def test_mapcoders_labels_differ_only_where_documented(
    kind, files, gained, lost, data_dir, recorded_dir, sandbox
):
    (path,) = (recorded_dir / "humaneval_mapcoder").glob(files)
    rows = {row["task_id"]: row for row in read_rows(path)}
    outputs = {name: row["source_codes"][0] for name, row in rows.items()}
    passed = await passing_ids(loaded(kind(data_dir))[0], outputs, sandbox)
    labelled = {name for name, row in rows.items() if row["is_solved"]}
    near_the_time_limit = {"HumanEval/39"} if kind is HumanEvalEt else set()
    assert passed - labelled - near_the_time_limit == {f"HumanEval/{number}" for number in gained}
    assert labelled - passed - near_the_time_limit == {f"HumanEval/{number}" for number in lost}


@pytest.mark.slow
async def test_references_fail_only_flagged_extended_tests(data_dir, sandbox):
    failing = await failing_references(*loaded(HumanEvalEt(data_dir)), sandbox)
    assert failing | {"HumanEval/39"} == set(ET_FLAGS)  # that one passes on a fast core
