import pytest

from harness.benchmarks.fresh import Fresh
from harness.records.reader import find_runs, read_run, read_samples
from tests.cli.driving import write_rows

SORTING = ("bench=fresh", "bench.tasks=[word_sorting]")


@pytest.fixture
def right():
    fresh = Fresh()
    fresh.load()
    return lambda index: fresh.reference(f"word_sorting/{index}")


def test_outputs_give_unbiased_pass_at_k_and_say_what_is_missing(harness, tmp_path, right):
    outputs = [(0, right(0)), (0, "a"), (0, "b"), (0, "c"), (1, "a"), (1, "b")]
    path = write_rows(tmp_path / "mine.jsonl", [{"id": f"word_sorting/{i}", "output": text} for i, text in outputs])
    printed = harness("score", *SORTING, f"outputs={path}")
    rates = {line.split()[0]: line.split()[-1] for line in printed.splitlines() if "pass@" in line}
    assert rates == {"pass@1": "12.5%", "pass@2": "25.0%"}
    assert "248 of 250 problems are missing" in printed
    assert harness.run.model == "mine"


def test_an_unknown_id_is_named_by_line(harness, tmp_path):
    path = write_rows(tmp_path / "o.jsonl", [{"id": "word_sorting/0", "output": "a"}, {"id": "x/1", "output": "a"}])
    assert "line 2" in harness("score", *SORTING, f"outputs={path}", status=2)


def test_pot_outputs_are_run_as_programs(harness, tmp_path, right):
    program = f"ans = ' '.join({right(0).split()!r})"
    path = write_rows(tmp_path / "o.jsonl", [{"id": "word_sorting/0", "output": program}])
    harness("score", *SORTING, "method=pot", f"outputs={path}")
    assert [(sample.correct, sample.executions) for sample in harness.samples] == [(True, 1)]


def test_references_pass(harness):
    harness("score", "bench=fresh", "outputs=reference", "limit=30")
    assert harness.run.summary.correct == 30


def test_a_run_folder_is_graded_again_with_no_model(harness):
    harness("method=cot", *SORTING, "limit=6")
    before = {sample.id: sample.correct for sample in harness.samples}
    path = harness.folder / "samples.jsonl"
    path.write_text(path.read_text().replace('"correct":false', '"correct":true'))
    harness("score", f"outputs={harness.folder}")
    assert {sample.id: sample.correct for sample in harness.samples} == before
    assert len(harness.server.requests) == 6


def test_extended_tests_grade_the_base_programs_with_no_new_calls(harness, data_dir):
    harness.server.script = lambda body: "```python\ndef strlen(string):\n    return min(len(string), 9)\n```"
    common = ("method=direct", "cache=false")
    harness("bench=humaneval", *common, "ids=[HumanEval/23]")
    harness("bench=humaneval_et", *common, "ids=[HumanEval/23,HumanEval/0]")
    assert len(harness.server.requests) == 2
    verdicts = {
        read_run(folder).bench: {sample.id: sample.correct for sample in read_samples(folder)}
        for folder in find_runs(harness.results)
    }
    assert verdicts == {
        "humaneval": {"HumanEval/23": True, "HumanEval/0": False},
        "humaneval_et": {"HumanEval/23": False, "HumanEval/0": False},
    }
