"""Every command counts a run's samples alike, and none hides what an earlier one finished."""

import json
import shutil

import pytest

from harness.records.reader import find_runs
from harness.report import load_runs
from tests.cli.driving import ROOT, headline, reported, sorts_words, table, write_rows
from tests.models.mock_server import BROKEN

SMALL = ("bench=fresh", "bench.count=12")
SORTING = (*SMALL, "bench.tasks=[word_sorting]")


@pytest.mark.parametrize("later", ["ids=[word_sorting/3]", "ids=[arithmetic/3]", "limit=2", "bench.tasks=[arithmetic]"])
def test_a_later_command_hides_no_finished_task(harness, later):
    finished = headline(harness("method=cot", *SORTING))
    harness("method=cot", *SMALL, later)
    assert finished in reported(harness).values()
    assert finished[1] == 12


def test_a_look_at_one_problem_of_bbh_leaves_its_task_in_the_report(harness, data_dir):
    harness.server.script = lambda body: "So the answer is Yes."
    harness("method=cot", "bench=bbh", "bench.tasks=[navigate]")
    assert "the report gives it 42.0% on 250 problems" in harness("method=cot", "bench=bbh", "ids=[navigate/3]")
    assert reported(harness) == {("bbh", "mock", "cot"): (42.0, 250)}


def test_pass_at_k_outlives_a_larger_limit_with_one_sample(harness):
    harness.server.script = lambda body: sorts_words(body) if body["seed"] % 3 else "So the answer is none."
    sampling = ("method=cot", "method.temperature=0.8", *SORTING)
    printed = harness(*sampling, "limit=4", "samples=5")
    harness(*sampling, "limit=10")
    rows = {row["k"]: row for row in table(harness, "pass-at-k")}
    assert {k: row["Problems"] for k, row in rows.items()} == {"1": "10", "2": "4", "5": "4"}
    assert f"{float(rows['5']['pass@k']):.1f}%" in next(line for line in printed.splitlines() if "pass@5" in line)


def test_failed_further_samples_hide_no_finished_problem(harness):
    sampling = ("method=cot", "method.temperature=0.8", *SORTING)
    finished = headline(harness(*sampling))
    harness.server.script = lambda body: BROKEN
    harness(*sampling, "samples=3", status=3)
    assert list(reported(harness).values()) == [finished]


def test_a_column_covers_one_set_of_tasks(harness):
    harness("method=cot", *SMALL, "bench.tasks=[word_sorting,arithmetic]")
    harness("method=direct", *SMALL, "bench.tasks=[navigation]")
    harness("method=direct", *SMALL, "bench.tasks=[word_sorting]")
    assert {(bench, method) for bench, _, method in reported(harness)} == {
        ("fresh tasks=arithmetic,word_sorting", "cot"),
        ("fresh tasks=navigation", "direct"),
        ("fresh tasks=word_sorting", "direct"),
    }
    assert [row["Problems"] for row in table(harness, "paired-comparisons")] == ["12"]


def test_a_limit_that_misses_tasks_shares_no_column_with_one_that_has_them_all(harness):
    printed = harness("-m", "method=cot", *SMALL, "limit=2,6")
    assert "fresh tasks=" in printed.partition("Comparison")[2]
    harness("method=direct", *SMALL, "limit=2")
    assert len({bench for bench, _, _ in reported(harness)}) == 2


def test_tasks_that_were_run_one_by_one_add_up_to_the_benchmark(harness, tmp_path):
    path = write_rows(tmp_path / "q.jsonl", [{"task": task, "question": task, "answer": "1"} for task in "ab"])
    harness("-m", "method=cot", "bench=file", f"bench.path={path}", "bench.tasks=[a],[b]")
    assert sorted(problems for _, problems in reported(harness).values()) == [1, 1, 2]


def test_a_run_a_sweep_the_record_the_report_and_the_gate_give_one_headline(harness, tmp_path):
    rows = [{"task": "big", "question": f"Big {n}?", "answer": "1"} for n in range(18)]
    rows += [{"task": "small", "question": f"Small {n}?", "answer": "2"} for n in range(2)]
    command = ("bench=file", f"bench.path={write_rows(tmp_path / 'q.jsonl', rows)}", "limit=4")
    harness.server.script = lambda body: "So the answer is 1."
    assert headline(harness("method=cot", *command)) == (90.0, 4)
    assert harness.run.headline == pytest.approx(0.9)
    assert list(reported(harness).values()) == [(90.0, 4)]
    assert "90.0% before" in harness("check", f"baseline={harness.folder}", f"candidate={harness.folder}")
    assert harness("-m", "method=cot,direct", *command).partition("Comparison")[2].count("90.0%") == 2


def test_an_infrastructure_error_costs_the_report_one_problem_as_it_does_the_run(harness):
    harness.server.script = lambda body: BROKEN if len(harness.server.requests) == 2 else sorts_words(body)
    printed = harness("method=cot", *SORTING, "concurrency=1", status=3)
    assert list(reported(harness).values()) == [headline(printed)]
    assert headline(printed)[1] == 11


def test_a_note_that_no_longer_holds_goes(harness):
    harness("method=cot", *SORTING)
    harness.server.script = lambda body: BROKEN
    harness("method=cot", *SMALL, "bench.tasks=[arithmetic]", status=3)
    assert ["incomplete" in row["Notes"] or "infra" in row["Notes"] for row in table(harness, "accuracy")] == [False]


def test_outputs_are_said_to_be_missing_only_from_the_tasks_that_lack_them(harness, tmp_path):
    outputs = write_rows(tmp_path / "o.jsonl", [{"id": f"arithmetic/{n}", "output": "1"} for n in range(12)])
    assert "60 of 72 problems are missing" in harness("score", *SMALL, f"outputs={outputs}")
    assert "missing" not in harness("score", *SMALL, "bench.tasks=[arithmetic]", f"outputs={outputs}")
    assert "missing" not in table(harness, "accuracy")[0]["Notes"]


def test_a_repeated_row_counts_once_and_lost_rows_are_named(harness):
    finished = headline(harness("method=cot", *SORTING))
    samples = harness.folder / "samples.jsonl"
    rows = samples.read_text().splitlines(keepends=True)
    samples.write_text("".join([*rows, *rows[:5]]))
    assert list(reported(harness).values()) == [finished]
    assert load_runs(harness.results)["fair"].sum() == 12
    samples.write_text("".join(row for row in rows if json.loads(row)["position"] < 9))
    assert "3 samples lost" in table(harness, "accuracy")[0]["Notes"]


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        *((f"method={method}", "method.temperature") for method in ("direct", "cot", "pot", "pal", "coc", "rlm")),
        ("method=scratchpad", "method.temperature"),
        ("method=cot method.temperature=1 +model.extra.temperature=0", "model.extra.temperature"),
        ("code method=self_debug", "method.temperature"),
        ("code method=best_of_n method.n=1", "method.greedy_first"),
        ("code method=egcfg method.gammas=[0] model.api=completions", "method.unguided"),
    ],
)
def test_greedy_samples_are_refused(harness, options, fix):
    tasks = ROOT / "tests/fixtures/format-1/tasks.jsonl"
    arguments = options.replace("code ", f"bench=file bench.path={tasks} ").split()
    assert f"set {fix}=" in harness(*arguments, "samples=5", "limit=1", status=2)
    assert not harness.server.requests


@pytest.mark.parametrize("method", ["pot", "pal", "coc", "scratchpad", "rlm"])
def test_every_method_can_sample(harness, method):
    harness(f"method={method}", "method.temperature=0.7", "method.top_p=0.9", "samples=3", "limit=1")
    sampled = [body for body in harness.server.requests if (body["temperature"], body["top_p"]) == (0.7, 0.9)]
    assert len({body["seed"] for body in sampled}) >= 3


def test_a_method_that_does_not_say_whether_it_samples_is_judged_by_its_calls(harness, monkeypatch):
    example = ROOT / "docs/examples/extension"
    monkeypatch.syspath_prepend(example)
    printed = harness(f"--config-dir={example}/conf", "method=rereading", "samples=3", "limit=1", status=2)
    assert "only greedy calls" in printed
    assert not any(sample.sample for sample in harness.samples)


def test_runs_are_named_by_what_differs_and_keep_their_names(harness):
    def run(effort):
        harness("method=cot", *SORTING, "limit=2", f"+model.extra.reasoning_effort={effort}")
        return {(model, method) for _, model, method in reported(harness)}

    assert run("low") == {("mock extra.reasoning_effort=low", "cot")}
    assert run("high") < run("medium")
    for folder in find_runs(harness.results):  # as a release that left the option out of its labels wrote them
        record = json.loads((folder / "run.json").read_text())
        (folder / "run.json").write_text(json.dumps(record | {"labels": record["labels"] | {"model": "mock"}}))
    named = {f"mock extra.reasoning_effort={effort}" for effort in ("low", "high", "medium")}
    assert {model for _, model, _ in reported(harness)} == set(load_runs(harness.results)["model"]) == named


def test_a_copied_run_is_named_by_its_folder_and_nested_old_runs_stay_out(harness):
    harness.results /= "part"
    harness("method=cot", *SORTING, "limit=2")
    harness("method=cot", *SORTING, "limit=2", "rerun=true")
    harness("check", f"baseline={harness.folder}", "replay=true")
    shutil.copytree(harness.results, harness.results.with_name("copy"))
    harness.results = harness.results.parent
    assert {method for _, _, method in reported(harness)} == {"cot folder=copy", "cot folder=part"}
