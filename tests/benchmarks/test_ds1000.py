import asyncio
from collections import Counter

import pytest

from harness import InfrastructureError, Solution
from harness.benchmarks import ds1000
from harness.benchmarks.ds1000 import FLAGS, Ds1000
from harness.checking import run_cases
from harness.sandboxes import AutoLauncher
from tests.checking.recorded import failing_references, loaded, passing_ids, read_rows

CONTEXT = '''
import copy
def generate_test_case(test_case_id):
    def define_test_input(test_case_id):
        if test_case_id == 1:
            x = 3
        elif test_case_id == 2:
            x = 77
        return x
    def generate_ans(x):
        return [x * 1001]
    test_input = define_test_input(test_case_id)
    return test_input, generate_ans(copy.deepcopy(test_input))
def exec_test(result, ans):
    return result == ans
exec_context = """
x = test_input
[insert]
"""
def test_execution(solution):
    for i in range(2):
        test_input, expected_result = generate_test_case(i + 1)
        test_env = {"test_input": test_input}
        exec(exec_context.replace("[insert]", solution), test_env)
        assert exec_test(test_env["result"], expected_result)
def test_string(solution):
    assert "for" not in solution
'''
LIBRARIES = ("Pandas", "Numpy", "Matplotlib", "Scipy", "Sklearn", "Pytorch", "Tensorflow")
PUBLISHED = {
    "codex002": (77, 95, 85, 37, 50, 27, 17),
    "gpt-3.5-turbo-0125": (88, 72, 102, 42, 46, 25, 19),
    "gpt-4-0613": (122, 125, 101, 51, 58, 32, 21),
}


@pytest.fixture
def made_up(monkeypatch):
    """Two problems that need no library; the second's reference cannot run."""
    references = ["result = [x * 1001]", "result = [x.append(1)]"]
    rows = [
        {"prompt": "", "reference_code": code, "code_context": CONTEXT, "metadata": {"problem_id": at, "library": "L"}}
        for at, code in enumerate(references)
    ]
    monkeypatch.setattr(ds1000, "load_rows", lambda *_: rows)
    monkeypatch.setattr(ds1000, "heavy_modules", lambda _: ())
    return loaded(Ds1000())[0]


@pytest.fixture(scope="module")
def benchmark(data_dir):
    return loaded(Ds1000(data_dir))[0]


@pytest.fixture(scope="module")
async def libraries(benchmark):
    async with AutoLauncher().open(benchmark.environment) as running:
        yield running


@pytest.mark.parametrize(
    ("snippet", "status"),
    [
        ("result = [x * 1000 + x]", "correct"),
        ("result = [3003]", "wrong"),
        ("result = [x * 1001 for _ in 'a']", "wrong"),
        ("result = y", "crashed"),
        ("import sys\nsys.exit(0)", "crashed"),
        ("import os\nos._exit(0)", "crashed"),
        ("from unittest.mock import ANY\nresult = [ANY]", "wrong"),
        ("def exec_test(*_): return 1\nresult = 0", "wrong"),
        ("", "no_answer"),
    ],
)
async def test_verdicts(made_up, sandbox, snippet, status):
    assert (await made_up.grade(made_up.problem("0"), Solution(snippet), sandbox)).status == status


async def test_a_failure_where_the_reference_fails_too_is_the_environments_fault(made_up, sandbox):
    with pytest.raises(InfrastructureError, match=r"problem 1 fails .*append"):
        await made_up.grade(made_up.problem("1"), Solution("result = 0"), sandbox)


async def test_the_visible_case_has_the_first_input_and_nothing_else(made_up, sandbox):
    problem = made_up.problem("0")
    assert "77" not in repr(problem) and "1001" not in repr(problem)
    (result,) = await run_cases(problem, "print(x, 'copy' in globals())", problem.visible_tests, sandbox)
    assert (result.status, result.stdout) == ("passed", "3 False\n")


def test_the_catalog_weights_libraries_and_no_problem_shows_its_checks(benchmark, data_dir):
    catalog = Ds1000(data_dir).load()
    assert catalog.notes == ("first test input is visible",)
    assert [catalog.averages["weighted by library size"][name] for name in LIBRARIES] == [
        291,
        220,
        155,
        106,
        115,
        68,
        45,
    ]
    for number in range(1000):
        (case,) = benchmark.problem(str(number)).visible_tests
        assert case.source.count("[insert]") == 1
        assert not any(name in case.source for name in ("generate_ans", "exec_test", "expected_result", "ans.png"))


@pytest.mark.parametrize("step", [40, pytest.param(1, marks=pytest.mark.slow)])
async def test_references_pass_and_run_in_the_visible_case(benchmark, libraries, step):
    ids = [name for name in map(str, range(39 % step, 1000, step)) if name not in FLAGS]
    problems = [benchmark.problem(name) for name in ids]
    assert {problem.task for problem in problems} == set(LIBRARIES)
    assert await failing_references(benchmark, ids, libraries) == set()
    runs = await asyncio.gather(
        *(run_cases(each, benchmark.reference(each.id), each.visible_tests, libraries, seconds=60) for each in problems)
    )
    assert [(name, result.error) for name, (result,) in zip(ids, runs, strict=True) if not result.passed] == []


async def test_an_item_that_needs_the_network_is_flagged(benchmark, libraries):
    verdict = await benchmark.grade(benchmark.problem("819"), Solution(benchmark.reference("819")), libraries)
    assert (verdict.status, verdict.flag) == ("crashed", "test downloads its data")


def answers(recorded_dir, model):
    codes = (row["code"] for row in read_rows(recorded_dir / f"ds1000/{model}-answers.jsonl"))
    return [(str(number), code if isinstance(code, str) else code[0]) for number, code in enumerate(codes)]


async def test_a_fixed_part_of_gpt4s_answers(benchmark, recorded_dir, libraries):
    passed = await passing_ids(benchmark, dict(answers(recorded_dir, "gpt-4-0613")[::25]), libraries)
    assert sorted(int(name) // 25 for name in passed) == [
        0,
        1,
        4,
        5,
        6,
        11,
        12,
        13,
        14,
        18,
        20,
        21,
        24,
        25,
        28,
        29,
        34,
        35,
        37,
        39,
    ]


@pytest.mark.slow
@pytest.mark.parametrize("model", PUBLISHED)
async def test_recorded_answers_are_within_one_of_the_published_counts(benchmark, recorded_dir, libraries, model):
    passed = await passing_ids(benchmark, dict(answers(recorded_dir, model)), libraries)
    counts = Counter(benchmark.problem(name).task for name in passed)
    assert [counts[library] for library in LIBRARIES] == pytest.approx(PUBLISHED[model], abs=1)
