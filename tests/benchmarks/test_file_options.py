import io
import json

import pandas as pd
import pytest

from harness import Solution, UsageError
from harness.benchmarks.file import File

ASKED = ["Sky?\nOptions:\n(A) red\n(B) blue\n(C) green", "Blood?\nOptions:\n(A) red\n(B) white"]
TEXTS = [["red", "blue", "green"], ["red", "white"]]


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        is_csv = isinstance(content, str)
        path = tmp_path / ("mine.csv" if is_csv else "mine.jsonl")
        path.write_text(content if is_csv else "\n".join(map(json.dumps, content)), encoding="utf-8")
        return loaded(path, **options)

    return load


def loaded(path, **options):
    """The statements, the right answers, and the catalog."""
    bench = File(path, **options)
    catalog = bench.load()
    ids = [problem_id for ids in catalog.tasks.values() for problem_id in ids]
    references = [bench.reference(problem_id).removeprefix("So the answer is ") for problem_id in ids]
    return [bench.problem(problem_id).statement for problem_id in ids], references, catalog


def table(header="A,B,C", answers=("B", "A")):
    return f"question,{header},answer\nSky?,red,blue,green,{answers[0]}\nBlood?,red,white,,{answers[1]}\n"


def listed(cells, answers=("B", "A"), column="choices"):
    rows = zip(("Sky?", "Blood?"), cells, answers, strict=True)
    return [{"question": question, column: cell, "answer": answer} for question, cell, answer in rows]


@pytest.mark.parametrize(
    "header",
    [
        "A,B,C",
        "a,b,c",
        "(A),(B),(C)",
        "option_a,option_b,option_c",
        "Option 1,Option 2,Option 3",
        "choice1,choice2,choice3",
        "ending0,ending1,ending2",
        "opa,opb,opc",
        "answerA,answerB,answerC",
        "Antwort A,Antwort B,Antwort C",
        "选项A,选项B,选项C",
    ],
)
def test_options_in_columns_are_asked(load, header):
    asked, answers, catalog = load(table(header))
    assert (asked, answers, catalog.notes) == (ASKED, ["(B)", "(A)"], ())


def test_columns_are_ordered_by_their_labels_or_as_named(load):
    assert load("B,answer,A,question\nwhite,A,red,Blood?\n")[0] == ASKED[1:]
    assert load(table("x,yy,z"), options=("x", "yy", "z"))[0] == ASKED
    assert load(listed(TEXTS, column="candidates"), options="candidates")[0] == ASKED


@pytest.mark.parametrize(
    "spelled",
    [
        list,
        json.dumps,
        repr,
        lambda texts: str(pd.Series(texts, dtype=object).to_numpy()),
        lambda texts: {"text": texts, "label": list("ABC")[: len(texts)]},
        lambda texts: dict(reversed(list(zip("ABC", texts, strict=False)))),
        lambda texts: repr(dict(zip("abc", texts, strict=False))),
        lambda texts: [{"label": label, "text": text} for label, text in zip("ABC", texts, strict=False)],
        lambda texts: [f"{label}){text}" for label, text in zip("ABC", texts, strict=False)],
        lambda texts: ", ".join(f"({label}) {text}" for label, text in zip("ABC", texts, strict=False)),
        "\n".join,
    ],
)
def test_options_in_a_list_are_asked(load, spelled):
    assert load(listed(map(spelled, TEXTS)))[:2] == (ASKED, ["(B)", "(A)"])


def test_arc_reads_the_same_from_parquet_and_from_the_csv_made_of_that(load, tmp_path):
    choices = [{"text": TEXTS[0], "label": ["A", "B", "C"]}, {"text": TEXTS[1], "label": ["1", "2"]}]
    frame = pd.DataFrame({"question": ["Sky?", "Blood?"], "choices": choices, "answerKey": ["B", "1"]})
    frame.to_parquet(tmp_path / "arc.parquet")
    assert loaded(tmp_path / "arc.parquet")[:2] == (ASKED, ["(B)", "(A)"])
    assert load(pd.read_parquet(tmp_path / "arc.parquet").to_csv()) == loaded(tmp_path / "arc.parquet")


def test_option_columns_are_read_from_parquet(load, tmp_path):
    pd.read_csv(io.StringIO(table())).to_parquet(tmp_path / "a.parquet")
    assert loaded(tmp_path / "a.parquet") == load(table())


def test_options_in_one_cell_need_their_separator(load):
    rows = listed(map("|".join, TEXTS))
    with pytest.raises(UsageError, match=r"line 1: .* bench\.option_separator"):
        load(rows)
    assert load(rows, option_separator="|")[0] == ASKED


@pytest.mark.parametrize(
    "answers",
    [("b", "a"), ("(B)", "A."), ("Option B", "A) red"), ("Blue", "red."), ("B", "red"), (1, 0), ("1.0", "0.0")],
)
def test_an_answer_is_a_letter_a_text_or_an_index(load, answers):
    assert load(table(answers=answers))[1] == ["(B)", "(A)"]


def test_an_answer_may_name_its_column(load):
    assert load(table("option1,option2,option3", ("option2", "Option 1")))[1] == ["(B)", "(A)"]


def test_the_last_index_shows_that_a_file_counts_from_one(load):
    assert load(table(answers=(3, 1)))[1] == ["(C)", "(A)"]


@pytest.mark.parametrize(
    ("content", "meanings"),
    [
        (table(answers=(2, 1)), {"index0": "(C)", "index1": "(B)"}),
        ("question,A,B,C,D,answer\n2+2?,3,4,5,6,4\n", {"text": "(B)", "index1": "(D)"}),
        ("question,A,B,C,D,answer\nBlood type?,O,A,B,AB,A\n", {"letter": "(A)", "text": "(B)"}),
    ],
)
def test_an_answer_that_could_name_two_options_is_never_guessed(load, content, meanings):
    with pytest.raises(UsageError, match="line 2") as refusal:
        load(content)
    for naming, letter in meanings.items():
        assert f"bench.answer_is={naming} for {letter}" in str(refusal.value)
        assert load(content, answer_is=naming)[1][0] == letter


def test_other_rows_settle_whether_a_number_is_a_text_or_an_index(load):
    first = "question,A,B,C,D,answer\n1+1?,2,4,5,6,2\n"
    assert load(first + "3+3?,5,6,7,8,6\n")[1] == ["(A)", "(B)"]
    assert load(first + "3+3?,6,5,7,8,0\n")[1] == ["(C)", "(A)"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table(answers=("B", "C")), "line 3: the answer 'C' names none"),
        (table(answers=("B", "purple")), "line 3: the answer 'purple' names none"),
        (table(answers=(3, 0)), "line . ?: the answer '.' does not name its option as the other rows do"),
        (table(answers=("B", 1)), "does not name its option as the other rows do"),
        (table(answers=('"A,B"', "A")), "line 2: the answer 'A,B' names none"),
        (table().replace("blue", ""), "line 2: option 2 is empty"),
        ("question,A,B,answer\nSky?,red,,A\nSea?,red,blue,B\n", "line 2: a question needs 2 to 26 options"),
        (table() + "Grass?,,,,C\n", "line 4: .* has no options"),
        (listed([["x"] * 27, TEXTS[1]]), "line 1: a question needs 2 to 26 options"),
        (listed([{"red": 0, "blue": 1}, TEXTS[1]]), "line 1: .* holds no list of options"),
    ],
)
def test_a_mistake_is_refused_with_its_place(load, content, message):
    with pytest.raises(UsageError, match=message):
        load(content)


async def test_a_reply_is_graded_by_letter_or_text_and_open_questions_may_stand_between(tmp_path):
    (tmp_path / "a.csv").write_text(table() + 'Legs?,,,,4\nCode?,"x = 1\nA. y",z,,B\n')
    bench = File(tmp_path / "a.csv")
    bench.load()
    replies = [("0", "B"), ("0", "It is blue."), ("0", "(A)"), ("2", "four"), ("3", "z")]
    statuses = [(await bench.grade(bench.problem(id_), Solution(reply), None)).status for id_, reply in replies]
    assert statuses == ["correct", "correct", "wrong", "correct", "correct"]
    assert [bench.problem(id_).answer_format for id_ in "02"] == ["choice", "number"]


@pytest.mark.parametrize(
    ("plain", "extra", "note"),
    [
        ({"question": "Sky?", "answer": "blue"}, {"Source": "x", "hard_level": 2}, "Source, hard_level"),
        ({"question": "What is 3 - 2?", "answer": 1}, {"a": 3, "b": 2}, "a, b"),
        ({"question": "Three plus two?", "answer": 5}, {"a": 3, "b": 2}, "a, b"),
        ({"question": "Sky?", "answer": "blue"}, {"model_a": "blue", "model_b": "red"}, "model_a, model_b"),
        ({"question": "Sky?", "answer": "blue"}, {"answer1": "blue", "answer2": "azure"}, "answer1, answer2"),
        ({"question": "Sky?", "answer": "blue"}, {"options": {"shuffle": True}}, "options"),
        ({"question": "Is it red or blue?", "answer": "blue"}, {"choices": ["red", "blue"]}, "choices"),
        ({"prompt": "Write f.", "hidden_tests": "assert f()", "solution": "f = id"}, {"A": "x", "B": "y"}, "A, B"),
    ],
)
def test_an_unused_column_is_named_and_changes_nothing_else(load, plain, extra, note):
    with_extra, without = load([plain | extra])[2], load([plain])[2]
    assert (with_extra.identity, with_extra.digest) == (without.identity, without.digest)
    assert (with_extra.notes, without.notes) == ((f"unused columns: {note}",), ())


@pytest.mark.parametrize("choices", [["red", "blue"], ["A", "B"], "red/blue"])
def test_options_that_the_question_lists_are_not_listed_twice(load, choices):
    row = {"question": "Sky?\nA. red\nB. blue", "answer": "B"}
    assert load([row | {"choices": choices}])[2].identity == load([row])[2].identity


def test_options_can_be_turned_off_and_letters_without_them_are_noted(load):
    asked, _, catalog = load(table(), options=())
    assert asked == ["Sky?", "Blood?"]
    assert catalog.notes == (
        "the answers are letters, but no options were found (bench.options)",
        "unused columns: A, B, C",
    )


def test_an_index_can_name_an_option_that_the_question_lists(load):
    rows = [{"question": ASKED[0], "answer": 1}]
    assert "bench.answer_is" in load(rows)[2].notes[0]
    assert load(rows, answer_is="index0")[:2] == (ASKED[:1], ["(B)"])
