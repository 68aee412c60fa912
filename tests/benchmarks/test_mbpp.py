import json

import pytest

from harness import Solution, UsageError
from harness.benchmarks import sources
from harness.benchmarks.mbpp import ET_FLAGS, Mbpp, MbppEt
from harness.benchmarks.sources import local_rows
from tests.checking.recorded import failing_references, loaded, passing_ids, read_rows

ROW = {
    "task_id": 11,
    "text": "Double a number.",
    "code": "def double(x):\r\n  return 2 * x",
    "test_setup_code": "",
    "test_list": ["assert double(2)==4"],
}


@pytest.fixture(scope="module")
def baseline(recorded_dir):
    return read_rows(recorded_dir / "eg_cfg_baseline/mbpp_deepseek-v3-0324.jsonl")


@pytest.mark.parametrize(
    ("subset", "split", "size"),
    [
        ("full", "test", 500),
        ("full", "validation", 51),
        ("full", "train", 266),
        ("sanitized", "test", 257),
        ("sanitized", "validation", 4),
        ("sanitized", "train", 12),
    ],
)
def test_every_problem_names_the_function_that_its_reference_defines(data_dir, subset, split, size):
    benchmark = Mbpp(data_dir, subset, split)
    catalog = benchmark.load()
    assert len(catalog.tasks["mbpp"]) == size
    assert "visible = scoring" in catalog.notes
    assert "data differs" not in catalog.notes
    for name in catalog.tasks["mbpp"]:
        assert f"def{benchmark.problem(name).entry_point}(" in benchmark.reference(name).replace(" ", "")


@pytest.mark.parametrize("subset", ["full", pytest.param("sanitized", marks=pytest.mark.slow)])
async def test_every_reference_passes(data_dir, sandbox, subset):
    assert await failing_references(*loaded(Mbpp(data_dir, subset)), sandbox) == set()


async def test_deepseek_programs_get_their_published_labels(data_dir, baseline, sandbox):
    benchmark, _ = loaded(Mbpp(data_dir))
    passed = await passing_ids(benchmark, {row["task_id"]: row["code"] for row in baseline}, sandbox)
    assert passed == {str(row["task_id"]) for row in baseline if row["passed"]}
    assert len(passed) == 414


async def test_deepseek_whole_replies_are_graded_by_their_last_definition(data_dir, recorded_dir, sandbox):
    benchmark, _ = loaded(Mbpp(data_dir))
    rows = read_rows(recorded_dir / "eg_cfg_baseline/mbpp_raw_deepseek-v3-0324.jsonl.gz")
    first_block = json.loads((recorded_dir / "eg_cfg_baseline/mbpp_raw_deepseek-v3-0324.task_ids.json").read_text())
    passed = await passing_ids(benchmark, {row["task_id"]: row["gpt_completion"] for row in rows}, sandbox)
    assert len(passed) == 416
    assert passed ^ set(map(str, first_block)) == {"28", "48", "44", "112", "140", "146", "285", "289", "452"}


@pytest.mark.parametrize(("step", "count"), [(4, None), pytest.param(1, 324, marks=pytest.mark.slow)])
async def test_deepseek_programs_get_their_published_extended_labels(data_dir, baseline, sandbox, step, count):
    benchmark, _ = loaded(MbppEt(data_dir))
    passed = await passing_ids(benchmark, {row["task_id"]: row["code"] for row in baseline[::step]}, sandbox)
    assert passed == {str(row["task_id"]) for row in baseline[::step] if row["passed_et"]}
    assert count in (None, len(passed))


@pytest.mark.slow
async def test_references_fail_only_flagged_extended_tests(data_dir, sandbox):
    assert await failing_references(*loaded(MbppEt(data_dir)), sandbox) == set(ET_FLAGS) - {"40"}


async def test_the_extended_set_shows_the_same_problems_and_flags_broken_tests(data_dir, sandbox):
    (base, ids), extended = loaded(Mbpp(data_dir)), MbppEt(data_dir)
    catalog = extended.load()
    assert (catalog.tasks["mbpp"], catalog.notes) == (ids, ())
    assert all(extended.problem(name) == base.problem(name) for name in ids)
    verdict = await extended.grade(extended.problem("83"), Solution(extended.reference("83")), sandbox)
    assert (verdict.status, verdict.flag) == ("crashed", "test misquotes its expected string")


def test_the_extended_set_refuses_other_subsets():
    with pytest.raises(UsageError, match="full test split"):
        MbppEt(subset="sanitized").load()


async def test_rows_from_the_hub_that_differ_are_labelled_and_hidden_tests_decide(monkeypatch, sandbox):
    extended = {"task_id": 11, "test_list": ["assert double(2)==4", "assert double(5) == 10"]}
    monkeypatch.setattr(sources, "hub_rows", lambda hub, columns: [extended if "ET" in hub.dataset else ROW])
    statuses = []
    for benchmark in (Mbpp(), MbppEt()):
        assert "data differs" in benchmark.load().notes
        problem = benchmark.problem("11")
        assert "10" not in repr(problem)
        statuses.append((await benchmark.grade(problem, Solution("def double(x): return 4"), sandbox)).status)
    assert statuses == ["correct", "wrong"]


def test_the_splits_for_development_hold_every_problem_that_is_no_test_problem(data_dir):
    plus = {row["task_id"] for row in local_rows(data_dir, "mbpp_plus/MbppPlus-OriginFmt.jsonl.gz", ["task_id"])}
    for split, ids in (("validation", range(511, 601)), ("train", range(601, 975))):
        assert Mbpp(data_dir, split=split).load().tasks["mbpp"] == [str(each) for each in ids if each not in plus]
