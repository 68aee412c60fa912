from dataclasses import replace
from typing import get_args

import pytest

from harness import Reply, Solution
from harness.benchmarks.fresh import Fresh
from harness.contracts.model import plain_text
from harness.methods.coc import ChainOfCode
from harness.methods.coc.method import Variant
from harness.models.scripted import ScriptedModel
from harness.solving import solve
from tests.methods.coc.helpers import PROBLEM, prompt, run

TRACE = "state: {}\nline: answer = f()\ndelta state: {'answer': 3}\n"


async def test_every_variant_asks_for_the_program_in_the_same_words(sandbox):
    models = {variant: ScriptedModel(lambda _: "answer = 1") for variant in get_args(Variant)}
    for variant, model in models.items():
        await solve(ChainOfCode(variant), PROBLEM, model, sandbox)
    assert len(models) == 6
    assert len({model.requests[0] for model in models.values()}) == 1


@pytest.mark.parametrize("variant", ["interweave", "python", "try_python_except_lm", "try_python_except_lm_state"])
async def test_a_program_that_python_can_run_needs_no_more_of_the_model(sandbox, variant):
    attempt, _ = await run(sandbox, "answer = 6 * 7", variant=variant)
    assert attempt.solution == Solution("42", form="value")
    assert attempt.tags == {"python_only": True, "simulated_steps": 0}


@pytest.mark.parametrize(
    ("program", "failure"),
    [("answer = f()", "crashed"), ("answer = a b", "crashed"), ("x = 1", "no_answer"), ("while 1: pass", "timeout")],
)
async def test_under_python_alone_a_failure_is_final(sandbox, program, failure):
    attempt, _ = await run(sandbox, program, variant="python", seconds=0.3 if failure == "timeout" else 5)
    assert attempt.solution.failure == failure
    assert attempt.tags["python_only"] is False


async def test_counting_steps_does_not_cost_an_answer_that_python_reaches_in_time(sandbox):
    program = "def f():\n    for i in range(8_000_000):\n        pass\n    return i\nanswer = f()"
    attempt, _ = await run(sandbox, program, seconds=1.0)
    assert attempt.solution == Solution("7999999", form="value")


@pytest.mark.parametrize(
    ("variant", "cue", "reply"),
    [
        ("lm", "A:", "3"),
        ("try_python_except_lm", "A:", "3"),
        ("lm_state", "Trace:\n", TRACE + "A: 3"),
        ("try_python_except_lm_state", "Trace:\n", TRACE + "A: 3"),
    ],
)
async def test_the_model_reads_the_program_from_its_start(sandbox, variant, cue, reply):
    attempt, requests = await run(sandbox, "answer = f()", reply, variant=variant, shots=3)
    assert attempt.solution == Solution("3")
    assert attempt.trace["final_reply"] == reply
    assert prompt(requests[1]).endswith(f"answer = f()\n```\n{cue}")
    assert attempt.tags.get("python_only") is (False if variant.startswith("try") else None)


@pytest.mark.parametrize(
    ("reply", "solution"),
    [
        (Reply(f"Here it is:\n```\n{TRACE}A: (B)\n```\nHope that helps!"), Solution("(B)")),
        (Reply(f"{TRACE}A: 4\n\nQ: And now?\nA: 5", "length"), Solution("4")),
        (Reply(f"{TRACE}\nSo the answer is 4."), Solution("So the answer is 4.")),
        (Reply(f"## Trace\n\nQ: How many?\nA:\n{TRACE}\n**A:**\n```\n4\n```"), Solution("4")),
        (Reply(f"{TRACE}\n### Final Answer\n\n4"), Solution("4")),
        (Reply(f"{TRACE}A: 4\n\nThat took 9 steps."), Solution("Answer: 4\n\nThat took 9 steps.")),
        (Reply("- **line:** `answer = f()`\n- **delta state:** `{'answer': 3}`"), Solution("3", form="value")),
        (Reply("- **line:** `x = 3`\n- **delta state:** `{'x': 3}`"), "no_answer"),
        (Reply(TRACE), Solution("3", form="value")),
        (Reply(TRACE, "length"), "truncated"),
        (Reply("state: {}\nline: x = 3\ndelta state: {'x': 3}"), "no_answer"),
    ],
)
async def test_only_what_concludes_a_written_trace_is_its_answer(sandbox, reply, solution):
    attempt, _ = await run(sandbox, "answer = f()", reply, variant="lm_state")
    assert solution in (attempt.solution, attempt.solution.failure)


@pytest.mark.parametrize("variant", get_args(Variant))
async def test_a_program_cut_off_by_the_token_limit_is_not_used(sandbox, variant):
    model = ScriptedModel([Reply("```python\nanswer = 1\nanswer += 1", "length")])
    assert (await solve(ChainOfCode(variant), PROBLEM, model, sandbox)).best.solution.failure == "truncated"


async def test_with_prefill_the_model_supplies_only_the_value_and_each_prompt_extends_the_last(sandbox):
    continuations = iter(["for x in 'ab':\n    n = size(x, ret_type=int)\nanswer = n\n", " 1}", " 2}"])
    model = ScriptedModel(lambda request: request.prefill + next(continuations), ["prefill"])
    attempt = (await solve(ChainOfCode(), PROBLEM, model, sandbox)).best
    first, second = (plain_text(request.messages, request.prefill) for request in model.requests[1:])
    assert attempt.solution.text == "2"
    assert first.endswith("line: n = size(x, ret_type=int)\ndelta state: {'n':")
    assert second.startswith(first + " 1}\n")


async def test_without_shots_a_base_model_still_gets_directions(sandbox):
    model = ScriptedModel(["answer = 1"])
    await solve(ChainOfCode(shots=0), replace(PROBLEM, context="A pear, a drum."), model, sandbox)
    text = plain_text(model.requests[0].messages)
    assert "ret_type" in text
    assert text.endswith(f"Q: A pear, a drum.\n\n{PROBLEM.statement}\nA:")


async def test_cross_task_prompts_hold_no_exemplar_of_the_task(sandbox):
    fresh = Fresh()
    problem = fresh.problem(fresh.load().tasks["navigation"][0])
    for prompting, own in [("single_task", 3), ("cross_task", 0)]:
        model = ScriptedModel(["answer = 1"])
        await solve(ChainOfCode(prompting=prompting), problem, model, sandbox)
        text = plain_text(model.requests[0].messages)
        assert text.count("```python") == 3
        assert sum(example.question in text for example in problem.exemplars) == own


async def test_a_model_that_ignores_its_prefill_is_shown_the_trace_in_the_users_turn(sandbox):
    replies = ["```python\nn = f()\nanswer = g(n)\n```", "{'n': 0}", "{'n': 1}", "{'answer': 2}"]
    model = ScriptedModel(replies, ["prefill"])
    attempt = (await solve(ChainOfCode(), PROBLEM, model, sandbox)).best
    assert attempt.solution.text == "2"
    assert prompt(model.requests[-1]).endswith("{'n': 1}\nline: answer = g(n)\ndelta state:")


async def test_with_prefill_the_final_answer_continues_the_trace(sandbox):
    continuations = iter(["n = 4\n", " (B)\n"])
    model = ScriptedModel(lambda request: request.prefill + next(continuations), ["prefill"])
    assert (await solve(ChainOfCode(), PROBLEM, model, sandbox)).best.solution == Solution("(B)")
    assert model.requests[1].prefill == "state: {}\nline: n = 4\ndelta state: {'n': 4}\nA:"


async def test_a_model_that_restates_the_whole_trace_gives_its_last_step(sandbox):
    def script(request):
        if request.purpose == "generate":
            return "answer = 0\nfor x in 'ab':\n    n = size(x)\n    answer += n"
        trace = prompt(request).rpartition("Trace:\n")[2]
        return f"Here it is:\n\n```\n{trace} {{'n': {20 if 'answer += n' in trace else 1}}}\n```"

    attempt = (await solve(ChainOfCode(retries=0), PROBLEM, ScriptedModel(script), sandbox)).best
    assert attempt.solution == Solution("21", form="value")


@pytest.mark.parametrize(("variant", "program"), [("lm", "answer = f()"), ("interweave", "x = 1")])
async def test_a_final_answer_has_the_limit_of_any_other_reply(sandbox, variant, program):
    for short_answers, limit in ((False, 1024), (True, 256)):
        _, requests = await run(sandbox, program, "3", variant=variant, short_answers=short_answers)
        assert requests[1].max_tokens == limit
