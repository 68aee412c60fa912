"""The exemplars are this repository's own source, so they run here under plain `exec`."""

import ast
from collections import deque

import pytest

from harness import Problem
from harness.benchmarks.bbh import Bbh
from harness.benchmarks.fresh import Fresh
from harness.benchmarks.gsm8k import Gsm8k
from harness.benchmarks.maths import Math500
from harness.methods.exemplars import FOLDER, program_examples

FAMILIES = sorted(path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.yaml"))
LANGUAGE_FAMILIES = {
    "general",
    "fresh/object_counting",
    "bbh/causal_judgement",
    "bbh/date_understanding",
    "bbh/disambiguation_qa",
    "bbh/formal_fallacies",
    "bbh/hyperbaton",
    "bbh/movie_recommendation",
    "bbh/penguins_in_a_table",
    "bbh/reasoning_about_colored_objects",
    "bbh/ruin_names",
    "bbh/salient_translation_error_detection",
    "bbh/snarks",
    "bbh/sports_understanding",
}


def one_problem_per_task(benchmark):
    return [benchmark.problem(ids[0]) for ids in benchmark.load().tasks.values()]


@pytest.fixture(scope="module")
def published_problems(data_dir):
    return [problem for kind in (Bbh, Gsm8k, Math500) for problem in one_problem_per_task(kind(data_dir))]


@pytest.fixture(params=FAMILIES)
def problem(request):
    if request.param == "general":
        return Problem("0", "anything", "question", "?", family="general")
    generated = request.param.startswith("fresh/")
    problems = one_problem_per_task(Fresh()) if generated else request.getfixturevalue("published_problems")
    return next(problem for problem in problems if problem.family == request.param)


def run(program, simulated=()):
    waiting = deque(simulated)

    def simulate(*arguments, ret_type):
        value = waiting.popleft()
        assert type(value) is ret_type
        return value

    calls = [node for node in ast.walk(ast.parse(program)) if isinstance(node, ast.Call)]
    names = {call.func.id: simulate for call in calls if any(word.arg == "ret_type" for word in call.keywords)}
    exec(program, names)
    assert not waiting
    answer = names["answer"]
    return f"{answer:g}" if isinstance(answer, float) else str(answer)


def test_programs_reach_the_official_answers(problem):
    examples = program_examples(problem, None)
    assert len(examples) == (8 if problem.family == "gsm8k" else 3)
    for example in examples:
        assert run(example.program, example.simulated) == example.answer
        assert example.program.splitlines()[-1].startswith("answer = ")


def test_inlined_programs_reach_them_in_pure_python(problem):
    for example in program_examples(problem, None):
        assert "ret_type" not in example.inlined
        assert run(example.inlined) == example.answer


def test_programs_are_for_the_questions_that_other_methods_see(problem):
    if problem.family != "general":
        assert [e.question for e in program_examples(problem, None)] == [e.question for e in problem.exemplars]


def test_no_program_just_states_its_answer(problem):
    for example in program_examples(problem, None):
        assert not isinstance(ast.parse(example.program).body[-1].value, ast.Constant)
        assert example.answer not in example.simulated


def test_language_tasks_have_a_simulated_step(problem):
    if problem.family in LANGUAGE_FAMILIES:
        assert all(example.simulated for example in program_examples(problem, None))


def test_every_published_task_has_programs_of_its_own(published_problems):
    families = {problem.family for problem in published_problems}
    assert len(families) == 25
    assert families <= set(FAMILIES)


def test_no_published_question_is_stored(published_problems):
    for problem in published_problems:
        stored = (FOLDER / f"{problem.family}.yaml").read_text(encoding="utf-8")
        assert not any(exemplar.question in stored for exemplar in problem.exemplars)
