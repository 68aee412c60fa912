import gzip
import json
import random

import pytest

from harness import UsageError
from harness.benchmarks.file import File
from harness.benchmarks.gsm8k import Gsm8k
from harness.contracts.model import Reply
from harness.models.recorded import RecordedModel

ANSWERS = random.Random(0).choices(range(200), k=300)
QUESTIONS = [f"How many marbles does child {n} keep in jar {n * 7}?" for n in range(300)]
EXAMPLES = "".join(f"Q: {question}\nA: 3\n\n" for question in QUESTIONS[:3])


@pytest.fixture
def score(tmp_path):
    def score(outputs, problems=None):
        problems = problems or [{"question": q, "answer": a} for q, a in zip(QUESTIONS, ANSWERS, strict=True)]
        (tmp_path / "bench.jsonl").write_text("\n".join(map(json.dumps, problems)))
        return recorded(tmp_path, outputs, File(tmp_path / "bench.jsonl"))

    return score


def recorded(folder, outputs, bench):
    (folder / "o.jsonl").write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in outputs))
    return RecordedModel.from_file(folder / "o.jsonl", bench, bench.load())


def answered(places, shift=0, accuracy=1.0):
    rng = random.Random(1)
    return [
        {"id": n + shift, "output": str(ANSWERS[n] if rng.random() < accuracy else rng.randrange(200))} for n in places
    ]


def test_a_whole_file_numbered_from_one_is_told_how_to_mend_it(score):
    with pytest.raises(UsageError, match=r"line 300: there is no problem '300'; .* start at '0'.* subtract 1 from"):
        score(answered(range(300), 1, accuracy=0))


@pytest.mark.parametrize(
    ("outputs", "fix"),
    [
        (answered(range(100), 1), "subtract 1"),
        (answered(range(5), 1), "subtract 1"),
        (answered(range(299), 1, accuracy=0.1), "subtract 1"),
        (answered(range(0, 290, 9), 2), "subtract 2"),
        (answered(range(1, 100), -1), "add 1"),
        (answered(range(200)) + answered(range(201, 300), -1), "add 1"),
    ],
    ids=["first 100", "first 5", "weak", "scattered", "other way", "after a dropped row"],
)
def test_answers_that_fit_the_neighbours_are_refused(score, outputs, fix):
    with pytest.raises(UsageError, match=rf"o\.jsonl, line \d+: the ids look shifted.* {fix} "):
        score(outputs)


def test_wrong_replies_that_talk_of_the_neighbours_are_refused(score):
    with pytest.raises(UsageError, match="line 1: the ids look shifted: '11' fits '10'"):
        score([{"id": n + 1, "output": f"Child {n} has jar {n * 7}, so the answer is -1."} for n in range(10, 40)])


def test_programs_for_the_neighbours_are_refused(score):
    names = ["add_up", "cut_off", "find_max", "is_even", "join_all", "keep_odd", "long_word", "mix_two"]
    tasks = [{"prompt": "Write it.", "tests": f"assert {name}(1)"} for name in names]
    programs = [f"def {name}(x):\n    return 0" for name in names[:-1]]
    assert len(score([{"id": n, "output": text} for n, text in enumerate(programs)], tasks).replies) == 7
    with pytest.raises(UsageError, match="the ids look shifted"):
        score([{"id": n, "output": text} for n, text in enumerate(programs, start=1)], tasks)


@pytest.mark.parametrize("accuracy", [0, 0.02, 0.5, 1])
@pytest.mark.parametrize("places", [range(1, 101), range(1, 300), range(7, 300, 11), [5]])
def test_a_subset_or_a_weak_model_is_accepted(score, places, accuracy):
    assert list(score(answered(places, accuracy=accuracy)).replies) == list(map(str, places))


def test_the_failures_of_a_yes_or_no_task_are_accepted_though_half_fit_a_neighbour(score):
    truths = random.Random(0).choices(["yes", "no"], k=1000)
    failures = [{"id": n, "output": "yes" if truth == "no" else "no"} for n, truth in enumerate(truths)]
    assert len(score(failures, [{"question": "So?", "answer": truth} for truth in truths]).replies) == 1000


WRAPPINGS = {
    "question": lambda question: question,
    "problem": lambda question: question.upper().replace(" ", "\n"),
    "prompt": lambda question: f"{EXAMPLES}Q: {question}\nA: Let's think step by step.",
    "input": lambda question: [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}],
}


@pytest.mark.parametrize("field", WRAPPINGS)
def test_even_one_row_is_checked_against_its_question(score, field):
    row = {field: WRAPPINGS[field](QUESTIONS[10]), "output": "?"}
    assert score([{"id": 10} | row]).replies == {"10": [Reply("?", "end")]}
    with pytest.raises(UsageError, match=r"line 1: the question is that of '10', not of '11'; .* subtract 1"):
        score([{"id": 11} | row])
    with pytest.raises(UsageError, match="is that of '10', not of '90'; give each output the id of its problem"):
        score([{"id": 90} | row])


def test_a_reworded_question_after_examples_from_the_benchmark_is_accepted_unless_shifted(score):
    asked = {n: EXAMPLES + QUESTIONS[n].replace("How many", "What number of") for n in range(10, 30)}
    assert len(score([{"id": n, "prompt": text, "output": "?"} for n, text in asked.items()]).replies) == 20
    with pytest.raises(UsageError, match=r"is that of|look shifted"):
        score([{"id": n + 1, "prompt": text, "output": "?"} for n, text in asked.items()])


def test_a_question_from_another_benchmark_is_refused(score):
    with pytest.raises(UsageError, match="line 1: the question is not that of '0'"):
        score([{"id": 0, "question": "Natalia sold clips to 48 of her friends.", "output": "72"}])


@pytest.mark.parametrize("prompt", ["cot_v2", "You are a careful and helpful assistant.", 3, None, {"shots": 8}])
def test_a_field_that_holds_no_question_proves_nothing(score, prompt):
    assert len(score([row | {"prompt": prompt} for row in answered(range(9))]).replies) == 9
    with pytest.raises(UsageError, match="look shifted"):
        score([row | {"prompt": prompt} for row in answered(range(9), 1)])


def test_the_questions_outweigh_the_answers(score):
    assert len(score([row | {"question": QUESTIONS[row["id"]]} for row in answered(range(50), 1)]).replies) == 50


def test_a_numeric_id_is_matched_as_typed(score):
    problems = [{"id": name, "question": "So?", "answer": 1} for name in ("1.0", "1.1", "1.10", "2")]
    outputs = [f'{{"id": {number}, "output": "1"}}' for number in ("1.10", "1.0", "2.0")]
    assert list(score(outputs, problems).replies) == ["1.10", "1.0", "2"]


def test_recorded_gsm8k_replies_pass_and_are_refused_when_numbered_from_one(tmp_path, data_dir, recorded_dir):
    with gzip.open(recorded_dir / "gsm8k_zeroeval/llama31_8b.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    failures = [row for row in rows if str(row["label"]) == "False"]
    for subset in (rows[:100], failures[:100]):
        assert len(recorded(tmp_path, subset, Gsm8k(data_dir)).replies) == 100
        with pytest.raises(UsageError, match="subtract 1"):
            recorded(tmp_path, [row | {"id": int(row["id"]) + 1} for row in subset], Gsm8k(data_dir))
