import math

import pytest

from harness.benchmarks.humaneval import HumanEval
from harness.benchmarks.mbpp import Mbpp
from harness.benchmarks.plus import HumanEvalPlus, MbppPlus, reference_tests
from tests.checking.recorded import failing_references, loaded, passing_ids, read_rows

FILES = {HumanEvalPlus: "humaneval_plus/HumanEvalPlus", MbppPlus: "mbpp_plus/MbppPlus"}


@pytest.fixture(scope="module")
def plus(data_dir):
    return {kind: loaded(kind(data_dir)) for kind in FILES}


def as_json(value):
    """As EvalPlus's own files hold an input."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()} or []
    return [as_json(item) for item in value] if isinstance(value, list | tuple) else value


@pytest.mark.slow
@pytest.mark.parametrize("kind", FILES)
def test_the_inputs_tolerances_and_names_are_those_of_evalplus_own_files(data_dir, plus, kind):
    benchmark, _ = plus[kind]
    native = {row["task_id"].removeprefix("Mbpp/"): row for row in read_rows(data_dir / f"{FILES[kind]}.jsonl.gz")}
    differing = set()
    for row in read_rows(data_dir / f"{FILES[kind]}-OriginFmt.jsonl.gz"):
        name = str(row["task_id"])
        tests, theirs = reference_tests(row, "", ""), native[name]
        assert benchmark.problem(name).entry_point == theirs["entry_point"]
        assert tests.tolerance == theirs["atol"] or name == "HumanEval/32"
        inputs = eval(tests.inputs, {"inf": math.inf}), [*theirs["base_input"], *theirs["plus_input"]]
        if len({frozenset(repr(as_json(each)) for each in side) for side in inputs}) > 1:
            differing.add(name)
    assert differing <= {"115", "124", "252"}  # sets and complex numbers, which JSON spells otherwise


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("step", [25, pytest.param(1, marks=pytest.mark.slow)])
async def test_references_pass(plus, sandbox, kind, step):
    benchmark, ids = plus[kind]
    assert len(ids) == {HumanEvalPlus: 164, MbppPlus: 378}[kind]
    assert not await failing_references(benchmark, ids[::step], sandbox)


async def test_the_tests_that_the_hubs_copy_gets_wrong(plus, sandbox):
    mbpp, humaneval = plus[MbppPlus][0], plus[HumanEvalPlus][0]
    silent = ("737", "787", "794")
    anything = {name: f"def {mbpp.problem(name).entry_point}(text):\n    return 'maybe'" for name in silent}
    assert not await passing_ids(mbpp, anything, sandbox)
    assert not await failing_references(mbpp, silent, sandbox)
    assert not await failing_references(humaneval, ["HumanEval/32"], sandbox)
    assert not await passing_ids(humaneval, {"HumanEval/32": "def find_zero(xs):\n    return 0.5"}, sandbox)


async def test_humanevals_own_solutions_can_fail_the_further_inputs(data_dir, plus, sandbox):
    base, _ = loaded(HumanEval(data_dir))
    names = ("HumanEval/0", "HumanEval/44")  # the second's gives "" for 0
    assert await passing_ids(plus[HumanEvalPlus][0], {name: base.reference(name) for name in names}, sandbox) == {
        names[0]
    }


def test_problems_are_posed_as_in_the_base_sets(data_dir, plus):
    for kind, base in ((HumanEvalPlus, HumanEval(data_dir)), (MbppPlus, Mbpp(data_dir, "sanitized"))):
        shared = set(loaded(base)[1]) & set(plus[kind][1])
        assert len(shared) >= 164
        assert all(plus[kind][0].problem(name) == base.problem(name) for name in shared)
