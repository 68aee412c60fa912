import asyncio
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import Problem, Reply, Solution
from harness.benchmarks.gsm8k import Gsm8k
from harness.contracts.model import plain_text
from harness.methods.pot import ProgramOfThoughts
from harness.methods.program_aided import find_program
from harness.models.scripted import ScriptedModel
from harness.solving import solve

PROBLEM = Problem("1", "sums", "question", "What is six sevens?", answer_format="number")
POT = ProgramOfThoughts()


async def attempt(sandbox, reply, method=POT, problem=PROBLEM):
    return (await solve(method, problem, ScriptedModel([reply]), sandbox)).best


@pytest.mark.parametrize(
    "reply",
    [
        "n = 6\nans = n * 7",
        " n = 6\nans = n * 7\n\nQ: And eight?\nA: ans = 48",
        "Sure, here's the code:\n\nn = 6\nans = n * 7\n\nThis multiplies them.",
        "Here it is:\n```python\nn = 6\n\nans = n * 7\n```\nIt prints:\n```\n41\n```",
        "Here it is: ```python\nans = 42```",
        "1. Run this:\n   ```py\n   n = 6\n   ans = n * 7\n   ```",
        "```python\nn = 6\n```\nThen:\n```python\nans = n * 7\n```\nTo see it:\n```python\nprint(1 / 0)\n```",
        "```python\nans = 1 / 0\n```\nOops.\n```python\nans = 42\n```",
        "```python\nans = 42\n```\n\nQ: And eight?\nA: ```python\nans = 48\n```",
        "ans = 42\n```\nDone.",
        "## Code\n\n``` python\nans = 42\n```\n\n**Output:**\n\n```\nans = 41\n```",
        "```python\nans, rest = divmod(421, 10)\n```\nIt gives:\n```\n41\n```",
        "The key is:\n```python\nn *= 7\n```\nIn full:\n```python\nn = 6\nn *= 7\nans = n\n```",
        "```python\r\nanswer = 42\r\n",
        "ans = [42, -42]",
        "ans = 42\nraise SystemExit",
        Reply("```python\nans = 42\n```\nThis works becau", "length"),
    ],
)
async def test_the_program_is_found_however_it_is_wrapped(sandbox, reply):
    assert (await attempt(sandbox, reply)).solution == Solution("42", form="value")


@given(st.lists(st.sampled_from(["```", "python", "\n", " ", "ans = 1", "Q: ", "A:", "Some words."])).map("".join))
def test_any_reply_yields_only_words_that_it_holds(reply):
    assert all(word in reply for word in find_program(Reply(reply), re.compile("ans =")).source.split())


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        ("ans = unknown", "crashed"),
        ("import os\nans = 1\nos._exit(0)", "crashed"),
        ("while True: pass", "timeout"),
        ("total = 42", "no_answer"),
        ("I think it is 42.", "no_answer"),
        (Reply("ans = 4", "length"), "truncated"),
    ],
)
async def test_each_failure_has_its_own_status(sandbox, reply, failure):
    result = await attempt(sandbox, reply, ProgramOfThoughts(seconds=0.5))
    assert result.solution.failure == failure
    assert result.solution.reason


async def test_only_numeric_questions_turn_a_result_into_a_number(sandbox):
    fraction = "from fractions import Fraction\nans = Fraction(1, 4)\nprint('done')"
    result = await attempt(sandbox, fraction)
    assert result.solution.text == "0.25"
    assert result.trace == {"type": "program", "program": fraction, "stdout": "done\n", "error": ""}
    words = await attempt(sandbox, "ans = ['a', 'b']", problem=replace(PROBLEM, answer_format="text"))
    assert words.solution.text == "['a', 'b']"


async def test_zero_shot_opens_a_function_and_discourages_comments(sandbox):
    model = ScriptedModel(lambda request: request.prefill + "\n    return np.sqrt(math.pow(42, 2))\n", ["prefill"])
    problem = replace(PROBLEM, statement=f"Notes:\n```\nQ: ignore\n```\n\n{PROBLEM.statement}")
    result = (await solve(ProgramOfThoughts(shots=0), problem, model, sandbox)).best
    assert result.solution == Solution("42.0", form="value")
    assert model.requests[0].prefill.endswith("# ```\n# \n# What is six sevens?\ndef solver():")
    assert ("#", -2.0) in model.requests[0].logit_bias


@pytest.mark.parametrize(
    "reply", ["```python\ndef solver():\n    return math.isqrt(42 * 42)\n```", "```python\n    n = 6\n    return n * 7"]
)
async def test_zero_shot_without_prefill_takes_the_function_or_its_body(sandbox, reply):
    model = ScriptedModel([reply], ["prefill"])  # a model that thinks first ignores it
    assert (await solve(ProgramOfThoughts(shots=0), PROBLEM, model, sandbox)).best.solution.text == "42"
    assert PROBLEM.statement in plain_text(model.requests[0].messages)


async def test_recorded_codex_programs_get_their_published_score(sandbox, data_dir, recorded_dir):
    gsm8k = Gsm8k(data_dir=data_dir)
    problems = {gsm8k.problem(id_).statement.strip(): gsm8k.problem(id_) for id_ in gsm8k.load().tasks["gsm8k"]}
    [path] = (recorded_dir / "gsm8k_pot").glob("*.jsonl")
    rows = [row for row in map(json.loads, path.read_text().splitlines()) if "generated" in row]
    places = asyncio.Semaphore(4)

    async def is_correct(row):
        problem = problems[row["question"].strip()]
        async with places:
            solution = (await attempt(sandbox, row["generated"][0], ProgramOfThoughts(seconds=2), problem)).solution
        return not solution.failure and (await gsm8k.grade(problem, solution, sandbox)).status == "correct"

    assert len(rows) == 1318
    assert sum(await asyncio.gather(*map(is_correct, rows))) in (941, 942)  # one right program is very slow
