import json

import openpyxl
import pandas as pd
import pytest

from harness import Solution, UsageError
from harness.benchmarks.file import File


def loaded(path, **options):
    bench = File(path, **options)
    return bench, bench.load()


@pytest.fixture(params=["jsonl", "csv", "parquet"])
def load(request, tmp_path):
    def load(question, answer, **options):
        frame, path = pd.DataFrame({"question": [question], "answer": [answer]}), tmp_path / f"a.{request.param}"
        frame.to_parquet(tmp_path / "a.parquet")
        pd.read_parquet(tmp_path / "a.parquet").to_csv(tmp_path / "a.csv")
        (tmp_path / "a.jsonl").write_text(json.dumps({"question": question, "answer": answer}))
        return loaded(path, **options)

    load.saves_lists_as_text = request.param == "csv"
    return load


async def credited(bench, *replies, problem_id="0"):
    verdicts = [await bench.grade(bench.problem(problem_id), Solution(reply), None) for reply in replies]
    return [reply for reply, verdict in zip(replies, verdicts, strict=True) if verdict.status == "correct"]


async def test_a_small_answer_is_compared_by_its_digits(load):
    assert await credited(load("Rate?", 0.0004)[0], "0", "0.0009", "0.000401", "4e-4", "0.04%") == ["4e-4", "0.04%"]


async def test_any_answer_in_a_list_counts(load):
    bench, catalog = load("Which city?", ["New York", "NYC", "O'Town"])
    assert await credited(bench, "nyc", "New York.", "O’Town", "York") == ["nyc", "New York.", "O’Town"]
    assert catalog.notes == ("any answer in a list counts (bench.answer_lists=any)",)
    assert (await bench.grade(bench.problem("0"), Solution("LA"), None)).reason == "Expected New York or NYC or O'Town"
    assert "NYC" not in repr(bench.problem("0"))


async def test_accepted_answers_may_differ_in_format_and_change_only_the_digest(load):
    (bench, catalog), (_, other) = load("How many?", ["12", "a dozen"]), load("How many?", ["12", "one dozen"])
    assert await credited(bench, "There are 12.", "A dozen", "11") == ["There are 12.", "A dozen"]
    assert (catalog.identity, catalog.digest == other.digest) == (other.identity, False)


@pytest.mark.parametrize(
    ("question", "answer", "whole"),
    [
        ("What are the roots?", [-2, 3], "-2, 3"),
        ("Put pear and apple right.", ["apple", "pear"], "apple, pear"),
        ("List the colours of Peru's flag.", ["red", "white"], "['red', 'white']"),
    ],
)
async def test_a_list_that_may_be_one_answer_is_never_split_unasked(load, question, answer, whole):
    part = str(answer[0])
    if load.saves_lists_as_text:
        assert await credited(load(question, answer)[0], whole, part) == [whole]
    else:
        with pytest.raises(UsageError, match=r" 1: the list .* bench\.answer_lists=whole or bench\.answer_lists=any"):
            load(question, answer)
    assert await credited(load(question, answer, answer_lists="whole")[0], whole, part) == [whole]
    assert await credited(load(question, answer, answer_lists="any")[0], whole, part) == [part]


async def test_a_separator_splits_only_if_it_is_named(load):
    assert await credited(load("Where?", "NYC | New York")[0], "NYC") == []
    assert await credited(load("Where?", "NYC | New York", answer_separator="|")[0], "NYC", "LA") == ["NYC"]


def test_an_empty_list_is_no_answer(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"question": "Who?", "answers": {"text": [], "answer_start": []}}')
    with pytest.raises(UsageError, match='line 1: "answers" is missing or empty'):
        loaded(tmp_path / "a.jsonl")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,task,question,answer\n1.10,007,a,1\n1.1,7,b,2\n1.0,1.10,c,3\n"),
        (
            "a.jsonl",
            '{"id": 1.10, "task": "007", "question": "a", "answer": 1}\n'
            '{"id": 1.1, "task": 7, "question": "b", "answer": 2}\n'
            '{"id": 1.0, "task": 1.10, "question": "c", "answer": 3}',
        ),
    ],
)
def test_ids_and_tasks_are_text_as_typed(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert loaded(tmp_path / name)[1].tasks == {"007": ["1.10"], "7": ["1.1"], "1.10": ["1.0"]}


async def test_a_spreadsheets_answer_counts_as_shown_and_as_stored(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["question", "answer"])
    for value, number_format in ((1 / 3, "0.00"), (0.25, "0%"), (0.0004, "0.00"), (1500, "#,##0")):
        workbook.active.append(["How much?", value])
        workbook.active.cell(workbook.active.max_row, 2).number_format = number_format
    workbook.save(tmp_path / "a.xlsx")
    bench, _ = loaded(tmp_path / "a.xlsx", decimal_mark="comma")
    replies = ("0.33", "1/3", "0.3", "25%", "0.25", "0", "0.0004", "1500", "1.5")
    assert [await credited(bench, *replies, problem_id=problem_id) for problem_id in "0123"] == [
        ["0.33", "1/3"],
        ["25%", "0.25"],
        ["0.0004"],
        ["1500"],
    ]


def test_a_file_keeps_the_identity_and_digest_that_its_stored_runs_have(tmp_path):
    (tmp_path / "a.csv").write_text(
        'id,task,question,answer,source\na,Sums,2+2?,4,x\nb,sums,"Sky?\nA. red\nB. blue",B,y\nc,,Sort 2 1,"[1, 2]",z\n'
    )
    _, catalog = loaded(tmp_path / "a.csv")
    assert (catalog.identity["problems"][:16], catalog.digest[:16]) == ("df56bd63ed1dc487", "2203dceebdc89b45")
