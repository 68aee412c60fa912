import gzip
import json
from dataclasses import replace

import pytest

from harness import Case, Exemplar, Problem, Reply
from harness.benchmarks.bbh import Bbh
from harness.checking import parse_cases
from harness.contracts.model import plain_text
from harness.methods.prompting import ChainOfThought, Direct
from harness.methods.sampling import BestOfN, SelfConsistency
from harness.models.scripted import ScriptedModel
from harness.solving import solve

SUM = Problem(
    "0", "sums", "question", "2 + 3?", "Add.", answer_format="number", family="f",
    library={"f": (Exemplar("1 + 1?", "2", "Let's think step by step. So the answer is 2."),)},
)  # fmt: skip
DOUBLE = Problem(
    "0", "code", "function", "Double a number.", entry_point="double",
    visible_tests=parse_cases("assert double(2) == 4\nassert double(3) == 6"),
)  # fmt: skip


async def prompt_for(method, problem):
    model = ScriptedModel(["x"])
    await solve(method, problem, model, None)
    return plain_text(model.requests[0].messages, model.requests[0].prefill)


@pytest.mark.parametrize(("method", "mode"), [(ChainOfThought(), "cot"), (Direct(), "direct")])
async def test_a_base_model_gets_the_published_bbh_prompt(data_dir, recorded_dir, method, mode):
    bbh = Bbh(data_dir=data_dir)
    bbh.load()
    (path,) = (recorded_dir / "bbh_codex" / mode).glob("navigate*.json.gz")
    published = json.loads(gzip.decompress(path.read_bytes()))["outputs"][5]["input"]
    assert await prompt_for(method, bbh.problem("navigate/5")) == published.strip()


async def test_zero_shots_keep_the_instruction():
    assert await prompt_for(Direct(shots=0), SUM) == "Add.\n\nQ: 2 + 3?\nA:"


@pytest.mark.parametrize("method", [Direct(), ChainOfThought()])
async def test_a_coding_prompt_shows_the_task_and_its_visible_tests(method):
    prompt = await prompt_for(method, DOUBLE)
    assert "Double a number." in prompt and "assert double(2) == 4\nassert double(3) == 6\n" in prompt


@pytest.mark.parametrize(
    ("replies", "kept"),
    [
        (["The answer is 4.", "The answer is 5.", "So the answer is 5.0"], "The answer is 5."),
        (["Hmm.", "The answer is 6.", "The answer is 5."], "The answer is 6."),
        ([Reply("7", "length"), Reply("7", "length"), "The answer is 5."], "The answer is 5."),
    ],
)
async def test_self_consistency_votes_among_answers(replies, kept):
    model = ScriptedModel(replies)
    solved = await solve(SelfConsistency(ChainOfThought(), 3, 0.4, 1.0), SUM, model, None)
    assert solved.best.solution.text == kept
    assert {request.temperature for request in model.requests} == {0.4}


def programs(*bodies):
    return ScriptedModel([f"```python\ndef double(x):\n    return {body}\n```" for body in bodies])


async def test_best_of_n_takes_the_first_program_that_passes(sandbox):
    model = programs("0", "4", "x * 2", "x + x")
    solved = await solve(BestOfN(Direct(), 4, 0.8, 0.95), DOUBLE, model, sandbox)
    assert [attempt.score for attempt in solved.attempts] == [0, 0.5, 1]
    assert [request.temperature for request in model.requests[:2]] == [0, 0.8]


async def test_best_of_n_without_visible_tests_makes_one_flagged_attempt(sandbox):
    solved = await solve(BestOfN(Direct(), 4, 0.8, 0.95), replace(DOUBLE, visible_tests=()), programs("0"), sandbox)
    assert [attempt.tags for attempt in solved.attempts] == [{"no_visible_tests": True}]


async def test_a_snippet_that_was_cut_short_is_not_accepted_for_running(sandbox):
    problem = Problem("0", "t", "snippet", "Set result.", visible_tests=(Case("x = 1\n[insert]"),))
    model = ScriptedModel([Reply("```python\ny = x", "length"), "```python\nresult = x\n```"])
    assert (await solve(BestOfN(Direct(), 2, 0.8, 0.95), problem, model, sandbox)).chosen == 1
