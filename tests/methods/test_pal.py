import ast

import pytest

from harness import Problem, Solution
from harness.contracts.model import plain_text
from harness.methods.exemplars import program_examples
from harness.methods.pal import ProgramAided
from harness.models.scripted import ScriptedModel
from harness.solving import solve

PROBLEM = Problem("1", "sums", "question", "What is six sevens?", context="Count in tens.", answer_format="number")
FUNCTION = 'def solution():\n    """What is six sevens?"""\n    n = 6\n\n    return n * 7'


@pytest.mark.parametrize(
    "reply",
    [
        FUNCTION,
        f"Certainly!\n```python\n{FUNCTION}\n```\nCall it:\n```python\nprint(solution())\n```",
        f"```python\nimport math\n```\n```python\n{FUNCTION} * math.isqrt(1)\n```",
    ],
)
async def test_the_answer_is_what_solution_returns(sandbox, reply):
    solved = await solve(ProgramAided(), PROBLEM, ScriptedModel([reply]), sandbox)
    assert solved.best.solution == Solution("42", form="value")


@pytest.mark.parametrize(
    ("reply", "failure"),
    [("def solution():\n    print(42)", "no_answer"), ("def solution():\n    return 1 / 0", "crashed")],
)
async def test_a_function_that_returns_nothing_has_no_answer(sandbox, reply, failure):
    solved = await solve(ProgramAided(), PROBLEM, ScriptedModel([reply]), sandbox)
    assert solved.best.solution.failure == failure


async def test_each_exemplar_repeats_its_question_as_a_docstring(sandbox):
    # The newline is left to the model: in the prefill, it would say that the body is empty.
    model = ScriptedModel(lambda request: request.prefill + "\n    return 42", ["prefill"])
    assert (await solve(ProgramAided(), PROBLEM, model, sandbox)).best.solution.text == "42"
    messages = model.requests[0].messages
    shown = [message.content.strip("`").removeprefix("python") for message in messages if message.role == "assistant"]
    docstrings = [ast.get_docstring(ast.parse(program).body[0]) for program in shown]
    assert docstrings == [example.question for example in program_examples(PROBLEM, None)]
    assert plain_text(messages).endswith("Q: Count in tens.\n\nWhat is six sevens?\nA:")
