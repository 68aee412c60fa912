import json

import pytest

from harness import Solution, UsageError
from harness.benchmarks.file import File


@pytest.fixture
def load(tmp_path):
    def load(content, name=None, **options):
        is_csv = isinstance(content, str)
        path = tmp_path / (name or ("mine.csv" if is_csv else "mine.jsonl"))
        path.write_text(content if is_csv else "\n".join(map(json.dumps, content)), encoding="utf-8")
        bench = File(path, **options)
        return bench, bench.load()

    return load


async def status(bench, problem_id, reply, sandbox=None):
    return (await bench.grade(bench.problem(problem_id), Solution(reply), sandbox)).status


def questions(*answers, question="What?"):
    return [{"question": question, "answer": answer} for answer in answers]


async def test_questions_are_grouped_by_task_and_graded(load):
    bench, catalog = load('id,task,context,question,answer\na,Sums,Long ago,2+2?,4\nb,sums,,Cost?,"$1,200"\nc,,,1?,1\n')
    assert catalog.tasks == {"Sums": ["a", "b"], "file": ["c"]}
    assert (bench.problem("a").context, bench.problem("a").answer_format) == ("Long ago", "number")
    assert [await status(bench, "b", reply) for reply in ("It is 1200.00.", "200")] == ["correct", "wrong"]


def test_rows_without_ids_count_from_zero_and_columns_can_be_mapped(load):
    bench, catalog = load("Frage,Antwort\nEins?,1\nZwei?,2\n", columns={"question": "Frage", "answer": "Antwort"})
    assert catalog.tasks == {"file": ["0", "1"]}
    assert bench.problem("1").statement == "Zwei?"


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        (questions(1, "2.5", "Half of 6 is 3.\n#### 3"), "number"),
        (questions(True, "no"), "boolean"),
        (questions("B", "red", question="Which?\nA. red\nB. blue"), "choice"),
        (questions("Lima", 7, "yes", "( ]"), "text"),
    ],
)
async def test_a_format_is_shown_only_if_the_whole_column_has_it(load, rows, shown):
    bench, catalog = load(rows)
    for problem_id in catalog.tasks["file"]:
        assert bench.problem(problem_id).answer_format == shown
        assert await status(bench, problem_id, bench.reference(problem_id)) == "correct"


async def test_a_number_in_a_mixed_column_is_still_graded_as_a_number(load):
    bench, _ = load(questions("Lima", 7))
    assert await status(bench, "1", "There are seven days.") == "correct"


async def test_a_decimal_comma_is_never_guessed(load):
    table = "question;answer\nHalf of 3?;1,500\n"
    with pytest.raises(UsageError, match=r"line 2: the answer '1,500'.*decimal_mark"):
        load(table)
    assert await status(load(table, decimal_mark="comma")[0], "0", "1.5") == "correct"
    assert await status(load(table, decimal_mark="point")[0], "0", "1500") == "correct"


def test_identity_follows_the_questions_and_the_digest_the_answers_too(load):
    _, original = load("question,answer\nWhat?,1\n")
    _, moved = load(questions(1), "elsewhere.jsonl")
    _, corrected = load(questions(2))
    _, reworded = load(questions(1, question="Which?"))
    assert moved == original
    assert corrected.identity == original.identity != reworded.identity
    assert corrected.digest != original.digest


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("q,a\n1,2\n", {}, r"question and answer.*it has: q, a"),
        (questions(1), {"columns": {"id": "key"}}, 'no column "key"'),
        (questions(1, None), {}, 'line 2: "answer" is missing'),
        ("id,question,answer\n1,a,b\n1,c,d\n", {}, "line 3: the id '1' is already used on line 2"),
        ("id,question,answer\n1,a,b\n,c,d\n", {}, 'line 3: "id" is missing'),
        (questions(1, "#DIV/0!"), {}, "line 2: .* no plain number"),
        (questions(1, "(3)"), {}, "line 2: .* no plain number"),
        (questions(1, "many"), {"answer_format": "number"}, "line 2: .* not a number"),
        ([{"prompt": "p", "tests": "assert f(1"}], {}, 'line 1: in "tests", the tests are not valid Python'),
        ([{"prompt": "p", "tests": "f(1) == 2"}], {}, "line 1: .* asserts nothing"),
        ([{"prompt": "p", "tests": []}], {}, "line 1: .* holds no test"),
        ([{"prompt": "p", "tests": "assert x == 1"}], {}, "line 1: the tests call no function"),
    ],
)
def test_a_mistake_is_refused_with_its_place(load, content, options, message):
    with pytest.raises(UsageError, match=message):
        load(content, **options)


def test_the_path_is_asked_for():
    with pytest.raises(UsageError, match=r"bench\.path="):
        File().load()


async def test_hidden_tests_score_but_are_never_shown(load, sandbox):
    task = {"prompt": "Double x.", "tests": ["assert double(2) == 4"], "hidden_tests": "assert double(55) == 110"}
    bench, catalog = load([task])
    assert (catalog.kind, catalog.notes, bench.problem("0").entry_point) == ("function", (), "double")
    assert "110" not in repr(bench.problem("0"))
    assert await status(bench, "0", "def double(x): return 4", sandbox) == "wrong"
    assert await status(bench, "0", "```python\ndef double(x): return 2 * x\n```", sandbox) == "correct"


def test_without_hidden_tests_the_table_says_so(load):
    bench, catalog = load("""prompt,tests\nDouble x.,"['assert double(2) == 4', 'assert double(3) == 6']"\n""")
    assert catalog.notes == ("visible = scoring",)
    assert [case.call for case in bench.problem("0").visible_tests] == ["double(2)", "double(3)"]


async def test_a_prompt_that_opens_a_function_is_continued(load, sandbox):
    prompt = 'import math\n\ndef root(x):\n    """The square root."""\n'
    tests = "def check(candidate):\n    assert candidate(9) == 3\n"
    bench, _ = load([{"prompt": prompt, "hidden_tests": tests, "solution": "    return math.sqrt(x)"}])
    assert await status(bench, "0", bench.reference("0"), sandbox) == "correct"
    assert await status(bench, "0", "    return x", sandbox) == "wrong"
