import json
import re

import pytest

from harness import Solution
from harness.benchmarks.gsm8k import Gsm8k
from tests.checking.recorded import loaded, passing_ids, read_rows


@pytest.fixture
def stand_in(tmp_path):
    (tmp_path / "gsm8k").mkdir()
    for split, count in (("train", 10), ("test", 2)):
        rows = [
            {"question": f"{split} {n}?", "answer": f"It is {n}*1000=<<{n}*1000={n}000>>{n}000.\n#### {n},000"}
            for n in range(1, count + 1)
        ]
        (tmp_path / f"gsm8k/{split}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path


async def test_other_data_is_graded_but_labelled(stand_in):
    bench = Gsm8k(stand_in)
    assert bench.load().notes == ("data differs",)
    assert (await bench.grade(bench.problem("1"), Solution("She earns $2,000.00."), None)).status == "correct"


def test_exemplars_are_the_first_training_rows_without_calculator_notes(stand_in):
    bench = Gsm8k(stand_in)
    bench.load()
    exemplars = bench.problem("0").exemplars
    assert [exemplar.question for exemplar in exemplars] == [f"train {n}?" for n in range(1, 9)]
    assert exemplars[0].reasoning == "Let's think step by step.\nIt is 1*1000=1000.\nSo the answer is 1000."


def test_the_training_split_leaves_out_the_exemplars_and_is_labelled(stand_in):
    catalog = Gsm8k(stand_in, "train").load()
    assert catalog.tasks == {"gsm8k": ["8", "9"]}
    assert "training split" in catalog.notes


async def test_every_reference_is_graded_correct(data_dir):
    bench = Gsm8k(data_dir)
    catalog = bench.load()
    assert (len(catalog.tasks["gsm8k"]), catalog.notes) == (1319, ())
    for key in catalog.tasks["gsm8k"]:
        assert (await bench.grade(bench.problem(key), Solution(bench.reference(key)), None)).status == "correct"


async def test_worked_solutions_are_read_without_their_answer_line(data_dir):
    bench = Gsm8k(data_dir, "train")
    assert bench.load().notes == ("training split",)
    rows = [json.loads(line) for line in (data_dir / "gsm8k/train.jsonl").read_text(encoding="utf-8").splitlines()]
    correct = 0
    for index in range(5000, 7000):
        working = re.sub("<<.*?>>", "", rows[index]["answer"].rpartition("####")[0])
        correct += (await bench.grade(bench.problem(str(index)), Solution(working), None)).status == "correct"
    assert correct >= 1985


async def test_recorded_program_results_score_as_measured(data_dir, recorded_dir):
    bench = Gsm8k(data_dir)
    by_question = {bench.problem(key).statement: bench.problem(key) for key in bench.load().tasks["gsm8k"]}
    rows = map(json.loads, next(recorded_dir.glob("gsm8k_pot/*.jsonl")).read_text(encoding="utf-8").splitlines())
    verdicts = [
        await bench.grade(by_question[row["question"]], Solution(str(row["executed"]), "value"), None)
        for row in rows
        if "question" in row
    ]
    assert (len(verdicts), sum(verdict.status == "correct" for verdict in verdicts)) == (1318, 942)


async def test_json_replies_get_their_labels_and_their_reasoning_earns_no_false_credit(data_dir, recorded_dir):
    bench, _ = loaded(Gsm8k(data_dir))
    rows = read_rows(recorded_dir / "gsm8k_zeroeval/llama31_8b.jsonl.gz")
    right = {str(row["id"]) for row in rows if row["label"]}
    assert await passing_ids(bench, {row["id"]: row["output"] for row in rows}, None) == right
    fields = {row["id"]: re.search(r'"reasoning":\s*"(.*)"\s*,?\s*"answer"', row["output"], re.DOTALL) for row in rows}
    reasoning = {key: field[1].replace("\\n", "\n") for key, field in fields.items() if field}
    reached = await passing_ids(bench, reasoning, None)
    assert reached <= right
    assert len(reached) >= 1005
