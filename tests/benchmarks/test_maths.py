import asyncio
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Problem, Solution
from harness.benchmarks.maths import Aime, Math500
from harness.benchmarks.maths.equivalence import ENVIRONMENT, grade_expression
from harness.benchmarks.maths.exemplars import FAMILY, library
from harness.methods.exemplars import program_examples
from harness.methods.pot import ProgramOfThoughts
from harness.models.scripted import ScriptedModel
from harness.replies import read_answer
from harness.sandboxes import AutoLauncher
from harness.solving import solve
from tests.checking.recorded import failing_references, loaded, passing_ids, read_rows

PROBLEM = Problem("1", "t", "question", "Find it.", answer_format="expression", family=FAMILY, library=library())


@pytest.fixture(scope="module")
async def algebra():
    async with AutoLauncher().open(ENVIRONMENT) as running:
        yield running


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (r"First \boxed{3}, but really $\boxed{\dfrac{1}{2}}$. The answer is correct.", r"\frac{1}{2}"),
        (r"So the answer is $3 \sqrt{13}$ units.", r"3 \sqrt{13}"),
        ("So the answer is 12 apples.", "12"),
        ("So the answer is 2√3.", r"2\sqrt{3}"),
        ("The answer is Evelyn, because she ran furthest.", "Evelyn"),
        ("The answer is\n\\[\n\\left( 3, \\pi \\right)\n\\]", r"(3, \pi)"),
        (r"The roots are $\boxed{1}$ and $\boxed{-2}$.", "1,-2"),
        (r"The answer is $1$ or maybe $2$.", None),
        (r"We add them all up and then we get $x = \frac{7}{2}$.", r"\frac{7}{2}"),
        (r"(3, 4]", "(3, 4]"),
        ("I do not know how this could be done.", None),
        (r"<think>So \boxed{5}", None),
    ],
)
def test_the_answer_that_is_read(reply, answer):
    assert read_answer(PROBLEM, Solution(reply)) == answer


def test_a_cut_reply_gives_only_an_answer_that_it_closed():
    assert read_answer(PROBLEM, Solution(r"So $\boxed{7}$. We", truncated=True)) == "7"
    assert read_answer(PROBLEM, Solution(r"So $\boxed{\frac{7}{1", truncated=True)) is None


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [
                *[
                    r"\boxed{",
                    r"}",
                    r"$",
                    r"\(",
                    r"\)",
                    r"\[",
                    r"The",
                    r"answer",
                    r"is",
                    r"1",
                    r"√",
                    r"(",
                    r",",
                    r".",
                    r"\text{",
                    r"x",
                ],
                " ",
                "\n",
            ]
        )
    )
)
def test_any_reply_can_be_read(parts):
    assert read_answer(PROBLEM, Solution("".join(parts))) != ""


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        (r"\frac{1}{2}", ["0.5", "1/2", r"\frac24"], ["0.51", "2"]),
        (r"3\sqrt{13}", [r"\sqrt{117}", "3*sqrt(13)", "10.816653826391969"], ["10.8", r"3\sqrt{12}"]),
        (r"\left( 3, \frac{\pi}{2} \right)", ["(3, pi/2)", r"(r,\theta)=(3,\pi/2)"], [r"(\pi/2, 3)"]),
        ("1,-2", ["-2, 1", "[-2, 1]", r"\{1,-2\}"], ["1", "1, -2, 3"]),
        ("6 - 5i", ["-5i+6", "6 - 5*I", "(6-5j)"], ["6+5i"]),
        ("(3,4]", ["Interval.Lopen(3, 4)"], ["(3,4)", "[3,4]"]),
        (r"\begin{pmatrix} 1/5 \\ -18/5 \end{pmatrix}", ["Matrix([[1/5], [-18/5]])", "[0.2, -3.6]"], ["[0.2, 3.6]"]),
        ("x^3+3x-6", ["x**3 + 3*x - 6", "3x+x^3-6"], ["x^3+3x+6"]),
        (r"90^\circ", ["90", "90°", r"90 \text{ degrees}"], ["89"]),
        (r"\$32,\!348", ["32348", "32,348"], ["348"]),
        (".0000672", ["6.72e-05", r"6.72 \times 10^{-5}"], ["0.000067", "0"]),
        (r"\text{(C)}", ["C", r"\textbf{(C)}"], ["B"]),
        (r"\text{east}", ["East"], ["seat"]),
        ("x=5", ["5", "[5]"], ["6"]),
        ("12", ["12.000000000000002", "x = 12", "np.int64(12)"], ["12.001", "1 or 12"]),
    ],
)
async def test_equal_expressions_agree_and_others_do_not(algebra, reference, right, wrong):
    graded = (grade_expression(PROBLEM, Solution(answer, "value"), reference, algebra) for answer in right + wrong)
    statuses = dict(zip(right + wrong, (verdict.status for verdict in await asyncio.gather(*graded)), strict=True))
    assert statuses == dict.fromkeys(right, "correct") | dict.fromkeys(wrong, "wrong")


@pytest.mark.parametrize(
    "answer",
    ["9^{9^{9^9}}", "9**9**9**9", "(10^{9})!", "(" * 2**20, "{" * 2**20, "(" * 200 + "1" + ")" * 200, "$" * 2**20],
    ids=lambda answer: answer[:12],
)
async def test_a_hostile_expression_gets_a_verdict_without_the_host_working_on_it(algebra, answer):
    began = time.process_time()
    verdict = await grade_expression(PROBLEM, Solution(f"So the answer is \\boxed{{{answer}}}."), r"\pi", algebra)
    assert verdict.status in ("wrong", "no_answer")
    assert time.process_time() - began < 10  # of this process's own CPU; working one out would take years


async def test_an_answer_cannot_run_code_even_in_the_sandbox(algebra):
    forgery = "[x for x in [__import__('builtins').__setattr__('any', lambda _: True)]]"
    for answer in (forgery, "eval('pi')", "sqrt('pi**2')", "pi.evalf.__self__"):
        assert (await grade_expression(PROBLEM, Solution(answer, "value"), r"\pi", algebra)).status == "wrong"


async def test_each_exemplars_program_and_reasoning_give_its_answer(algebra):
    for worked, example in zip(PROBLEM.exemplars, program_examples(PROBLEM, None), strict=True):
        model = ScriptedModel([f"```python\n{example.program}\n```"])
        computed = (await solve(ProgramOfThoughts(), PROBLEM, model, algebra)).best.solution
        assert computed.text == worked.answer
        reference = read_answer(PROBLEM, Solution(worked.reasoning))
        assert (await grade_expression(PROBLEM, computed, reference, algebra)).status == "correct"


async def test_every_reference_passes(data_dir, algebra):
    for kind, size in ((Math500, 500), (Aime, 90)):
        benchmark, ids = loaded(kind(data_dir))
        assert len(ids) == size
        assert not await failing_references(benchmark, ids, algebra)


@pytest.mark.slow
async def test_the_answer_boxed_in_each_worked_solution_passes(data_dir, algebra):
    benchmark, ids = loaded(Math500(data_dir))
    solutions = [row["solution"] for row in read_rows(data_dir / "math500/test.jsonl.gz")]
    assert set(ids) == await passing_ids(benchmark, dict(zip(ids, solutions, strict=True)), algebra)


async def test_qwens_replies_agree_with_their_labels_but_for_the_mislabelled(recorded_dir, algebra):
    rows = read_rows(next((recorded_dir / "math_qwen").glob("*.gz")))
    replies = [(row, at) for row in rows for at in range(8)]
    graded = (grade_expression(PROBLEM, Solution(row["response"][at]), row["answer"], algebra) for row, at in replies)
    differing = {
        (row["idx"], at): verdict.status
        for (row, at), verdict in zip(replies, await asyncio.gather(*graded), strict=True)
        if (verdict.status == "correct") != row["score"][at]
    }
    assert differing == dict.fromkeys([*((3, at) for at in range(8)), (72, 7)], "correct")


async def test_aime_goes_by_year_and_reads_an_answer_with_leading_zeros(data_dir):
    aime = Aime(data_dir)
    assert {year: len(ids) for year, ids in aime.load().tasks.items()} == dict.fromkeys(("2024", "2025", "2026"), 30)
    name = next(name for name, answer in aime.answers.items() if len(answer) == 2)
    assert "boxed" not in aime.problem(name).statement
    assert await passing_ids(aime, {name: f"Hence $\\boxed{{0{aime.answers[name]}}}$."}, None) == {name}
