"""`score` on the files of other tools.

Those in fixtures/logs were written by lm-evaluation-harness 0.4.13 and Inspect 0.3.299, each asking a mock server six
of fresh's arithmetic problems. The replies were: right; right, in bold; wrong; wrong, but ending on the right number;
right after a wrong thought; and cut off.
"""

import csv
import json
import shutil

import pytest

from harness.benchmarks.bbh import Bbh
from harness.benchmarks.fresh import Fresh
from harness.benchmarks.mbpp import Mbpp
from harness.inputs.logs.logged import Logged
from harness.inputs.logs.matching import Matcher
from harness.inputs.rows import Row
from tests.cli.driving import ROOT, write_rows

LOGS = ROOT / "tests/fixtures/logs"
(LM_EVAL,), (ZIPPED,), (JSON,) = (LOGS.glob(f"*.{suffix}") for suffix in ("jsonl", "eval", "json"))
IDS = [f"arithmetic/{number}" for number in (7, 3, 11, 0, 5, 2)]
SUMS = ("score", "bench=fresh", "bench.tasks=[arithmetic]")
FRESH = Fresh()
FRESH.load()


def statuses(harness):
    return {sample.id: sample.status for sample in harness.samples}


def differences(harness):
    rows = csv.DictReader((harness.folder / "differences.csv").read_text().splitlines())
    return [(row["their rule"], row["id"], row["ours"], row["theirs"]) for row in rows]


def test_lm_eval_has_one_sample_for_each_document_and_a_verdict_for_each_filter(harness):
    printed = harness(*SUMS, f"outputs={LM_EVAL}")
    assert len(harness.samples) == 6
    assert [statuses(harness)[id_] for id_ in IDS[:5]] == ["correct", "correct", "wrong", "wrong", "correct"]
    assert differences(harness) == [
        ("exact_match, flexible-extract", "arithmetic/0", "wrong", "correct"),
        ("exact_match, strict-match", "arithmetic/3", "correct", "wrong"),
    ]
    assert "arithmetic/3" in printed.partition("Where they differ")[2]


@pytest.mark.parametrize(("log", "epochs"), [(ZIPPED, 2), (JSON, 1)], ids=["eval", "json"])
def test_inspects_epochs_are_samples_and_a_cut_reply_is_truncated(harness, log, epochs):
    harness(*SUMS, f"outputs={log}")
    assert len(harness.samples) == 6 * epochs
    assert [statuses(harness)[id_] for id_ in IDS] == ["correct", "correct", "wrong", "wrong", "correct", "truncated"]
    assert differences(harness) == [("match", "arithmetic/0", "wrong", "correct")] * epochs


def test_a_prompt_alone_finds_its_problem_and_not_its_example(harness, tmp_path):
    rows = [json.loads(line) | {"doc": {}} for line in LM_EVAL.read_text().splitlines()]
    harness(*SUMS, f"outputs={write_rows(tmp_path / 'o.jsonl', rows)}")
    assert [statuses(harness)[id_] for id_ in IDS[:5]] == ["correct", "correct", "wrong", "wrong", "correct"]


def test_a_question_that_is_not_ours_never_takes_the_place_of_its_example(harness, tmp_path):
    text = LM_EVAL.read_text().replace(FRESH.problem(IDS[2]).statement, "What is love?")
    (path := tmp_path / "o.jsonl").write_text(text)
    assert "1 of the log's replies match no problem" in harness(*SUMS, f"outputs={path}")
    assert len(harness.samples) == 5


def test_a_folder_of_logs_is_read_whole_unless_a_task_was_run_twice(harness, tmp_path):
    (folder := tmp_path / "logs" / "mock").mkdir(parents=True)
    shutil.copy(LM_EVAL, folder)
    harness(*SUMS, f"outputs={folder}")
    assert (harness.run.model, len(harness.samples)) == ("mock", 6)
    shutil.copy(LM_EVAL, folder / LM_EVAL.name.replace("2027", "2028"))
    assert "two runs of one task" in harness(*SUMS, f"outputs={folder}", status=2)


def test_logs_of_another_benchmark_or_damaged_ones_are_refused(harness, tmp_path):
    other = write_rows(tmp_path / "q.jsonl", [{"question": "Why?", "answer": "1"}])
    assert "line 1: no problem" in harness("score", "bench=file", f"bench.path={other}", f"outputs={LM_EVAL}", status=2)
    (cut := tmp_path / "cut.eval").write_bytes(ZIPPED.read_bytes()[:5000])
    assert "Cannot read" in harness(*SUMS, f"outputs={cut}", status=2)
    first = json.loads(LM_EVAL.read_text().splitlines()[0])
    for change, said in (({"resps": [[["-1.5", "False"]]]}, "log-likelihoods"), ({"resps": 3}, "not laid out")):
        assert said in harness(*SUMS, f"outputs={write_rows(tmp_path / 'o.jsonl', [first | change])}", status=2)
    assert "has no effect" in harness(*SUMS, f"outputs={LM_EVAL}", f"requests={other}", status=2)


def result(name, text, finish="stop"):
    body = {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish}]}
    return {"id": "batch_req_1", "custom_id": name, "response": {"status_code": 200, "body": body}, "error": None}


def test_a_batch_is_matched_through_its_requests_in_any_order(harness, tmp_path):
    def request(number):
        example, asked = (f"Solve: {FRESH.problem(id_).statement}\nBe brief." for id_ in (IDS[5], IDS[number]))
        turns = [("user", example), ("assistant", "1"), ("user", [{"type": "text", "text": asked}])]
        return {"custom_id": f"r{number}", "body": {"messages": [{"role": r, "content": c} for r, c in turns]}}

    said = [{"type": "output_text", "text": FRESH.reference(IDS[3])}]
    responses = {"status_code": 200, "body": {"output": [{"type": "reasoning"}, {"type": "message", "content": said}]}}
    rows = [
        {"custom_id": "r2", "response": None, "error": {"code": "batch_expired"}},
        result("r1", None, "length"),
        {"custom_id": "r3", "response": responses},
        {"custom_id": "r0", "response": {"status_code": 500, "body": {}}},
        result("r0", FRESH.reference(IDS[0])),
    ]
    outputs = f"outputs={write_rows(tmp_path / 'out.jsonl', rows)}"
    assert "add requests=FILE" in harness(*SUMS, outputs, status=2)
    printed = harness(*SUMS, outputs, f"requests={write_rows(tmp_path / 'in.jsonl', map(request, range(4)))}")
    assert statuses(harness) == {IDS[0]: "correct", IDS[1]: "truncated", IDS[3]: "correct"}
    assert "1 request failed in the log" in printed


def test_a_batch_whose_ids_are_ours_needs_no_requests(harness, tmp_path):
    harness(*SUMS, f"outputs={write_rows(tmp_path / 'o.jsonl', [result(id_, FRESH.reference(id_)) for id_ in IDS])}")
    assert statuses(harness) == dict.fromkeys(IDS, "correct")


@pytest.mark.parametrize("bench", ["bbh", "mbpp"])
def test_every_problem_is_found_by_a_prompt_that_quotes_it_repeats_included(data_dir, bench):
    benchmark = {"bbh": Bbh, "mbpp": Mbpp}[bench](data_dir=data_dir)
    catalog = benchmark.load()
    matcher, problems = (
        Matcher(benchmark, catalog),
        [benchmark.problem(i) for ids in catalog.tasks.values() for i in ids],
    )
    for number, problem in enumerate(problems):
        tests = [case.source for case in problem.visible_tests]
        prompt = f"Q: {problems[0].statement}\nA: 1\n\nQ: {problem.statement}\nTests: {tests}"
        assert matcher.id_of(Logged(Row(data_dir, 1, {}), f"doc{number}", [prompt], "")) == problem.id
