"""Every exemplar really runs, under each method that shows it."""

from dataclasses import replace

import pytest

from harness import Problem
from harness.benchmarks.bbh import Bbh
from harness.benchmarks.fresh import Fresh
from harness.benchmarks.gsm8k import Gsm8k
from harness.contracts.model import plain_text
from harness.methods.coc import ChainOfCode
from harness.methods.coc.examples import exemplar_trace, run_exemplar
from harness.methods.coc.prompter import Prompter
from harness.methods.exemplars import ProgramExemplar, program_examples
from harness.methods.pal import ProgramAided
from harness.methods.pot import ProgramOfThoughts
from harness.models.scripted import ScriptedModel
from harness.replies import read_answer, same_answer
from harness.solving import solve


@pytest.fixture(scope="module", params=["general", "fresh", "bbh", "gsm8k"])
def problems(request):
    """One of each family that has exemplars of its own."""
    if request.param == "general":
        return [Problem("1", "mine", "question", "Why?")]
    if request.param == "fresh":
        benchmark = Fresh()
    else:
        benchmark = {"bbh": Bbh, "gsm8k": Gsm8k}[request.param](data_dir=request.getfixturevalue("data_dir"))
    firsts = [benchmark.problem(ids[0]) for ids in benchmark.load().tasks.values()]
    return list({problem.family: problem for problem in firsts if problem.exemplars}.values())


def assert_answers(attempt, problem, example):
    assert attempt.solution.form == "value", (problem.family, attempt.solution)
    asked = replace(problem, statement=example.question)
    assert same_answer(asked, read_answer(asked, attempt.solution), example.answer), problem.family


async def test_in_the_sandbox_an_exemplar_gives_its_answer_by_the_trace_that_prompts_show(problems, sandbox):
    for problem in problems:
        for example in program_examples(problem, None):
            steps, _, _ = run_exemplar(example.program, repr(example.simulated))
            names = [next(iter(step.delta)) for step in steps if step.by == "model"]
            replies = [repr({name: value}) for name, value in zip(names, example.simulated, strict=True)]
            model = ScriptedModel([example.program, *replies])
            attempt = (await solve(ChainOfCode(shots=0), problem, model, sandbox)).best
            assert_answers(attempt, problem, example)
            shown = [(step.source, step.delta) for step in steps]
            assert [(step["source"], step["delta"]) for step in attempt.trace["steps"]][:100] == shown[:100]


@pytest.mark.parametrize("method", [ProgramOfThoughts(), ProgramAided()], ids=["pot", "pal"])
async def test_an_exemplar_as_shown_without_simulation_gives_its_answer(problems, method, sandbox):
    for problem in problems:
        asked = ScriptedModel([""])
        await solve(method, problem, asked, sandbox)
        shown = [message.content for message in asked.requests[0].messages if message.role == "assistant"]
        for reply, example in zip(shown, program_examples(problem, None), strict=True):
            assert_answers((await solve(method, problem, ScriptedModel([reply]), sandbox)).best, problem, example)


def test_exemplar_traces_leave_room_in_a_small_context(problems):
    for problem in problems:
        request = Prompter("", problem.instruction, program_examples(problem, 3), True).whole_trace("", 1)
        assert len(plain_text(request.messages)) < 14_000, problem.family


def test_a_long_exemplar_trace_keeps_its_ends_and_its_simulated_step():
    program = "for i in range(90):\n    if i == 45:\n        n = size(i)\nanswer = n"
    trace = exemplar_trace(ProgramExemplar("How big?", program, (7,), "7"), 600)
    assert len(trace) < 700
    assert trace.startswith("state: {}\nline: for i in range(90):\ndelta state: {'i': 0}\n")
    assert "omitted)\nline: n = size(i)\ndelta state: {'n': 7}\n... (" in trace
    assert trace.endswith("delta state: {'answer': 7}\n")
