"""With no prefill and no option, a model that is always right in Markdown gets full marks from every method."""

import pytest
from pydantic import TypeAdapter

from harness import Problem, Reply, traces
from harness.methods.coc import ChainOfCode
from harness.methods.pal import ProgramAided
from harness.methods.pot import ProgramOfThoughts
from harness.methods.prompting import ChainOfThought, Direct
from harness.methods.rlm import RecursiveLanguageModel
from harness.models.scripted import ScriptedModel
from harness.records.reader import find_runs, read_run, read_samples
from harness.replies import read_answer
from harness.solving import solve
from tests.cli.driving import METHODS, ROOT, Harness, write_rows
from tests.methods import always_right
from tests.models.mock_server import MockServer

VARIANTS = sorted(f"coc/{path.stem}" for path in (ROOT / "conf/method/coc").glob("*.yaml"))
REPAIRING = ["self_debug", "ldb", "mgdebugger", "mapcoder", "lpw"]
TRACE = TypeAdapter(traces.Program | traces.Votes | traces.Interweaving | traces.Repair | traces.Repl | traces.Tools)
PROBLEM = Problem("1", "sums", "question", "What is six sevens?", answer_format="number")


@pytest.fixture
def sweep(tmp_path, capsys):
    """The samples of each method."""

    def run(script, rows, methods, *options):
        path = write_rows(tmp_path / "rows.jsonl", rows)
        with MockServer(script) as server:
            harness = Harness(tmp_path / "runs", server, capsys)
            harness("-m", f"method={','.join(methods)}", "bench=file", f"bench.path={path}", *options)
        runs = {read_run(folder).label("method"): list(read_samples(folder)) for folder in find_runs(harness.results)}
        for trace in (sample.trace for samples in runs.values() for sample in samples if sample.trace):
            assert TRACE.validate_python(trace, strict=True) == trace
        return runs

    return run


def missed(runs):
    return {(name, each.id, each.status) for name, samples in runs.items() for each in samples if not each.correct}


def tags(sample):
    return sample.attempts[sample.chosen].tags


def test_questions(sweep):
    # Python alone cannot run a program that needs simulated steps.
    runs = sweep(always_right.answer, always_right.QUESTIONS, [*METHODS, *set(VARIANTS) - {"coc/python"}])
    assert len(runs) == 15
    assert not missed(runs)
    assert sorted(tags(sample)["simulated_steps"] for sample in runs["coc"]) == [1, 3]
    assert all(len(step["attempts"]) <= 1 for sample in runs["coc"] for step in sample.trace["steps"])
    assert not any(sample.trace["fallback"] for sample in runs["coc"])
    assert not any(tags(sample)["malformed_turns"] for sample in runs["rlm"])


def test_questions_without_exemplars(sweep):
    runs = sweep(always_right.answer, always_right.QUESTIONS, ["cot", "pot", "pal", "coc"], "method.shots=0")
    assert len(runs) == 4
    assert not missed(runs)


def test_coding_tasks(sweep):
    runs = sweep(always_right.answer, always_right.TASKS, ["direct", "cot", "best_of_n", *REPAIRING])
    assert len(runs) == 8
    assert not missed(runs)


def test_a_wrong_first_program_is_mended_and_every_step_is_understood(sweep):
    runs = sweep(always_right.answer_after_a_slip, always_right.TASKS, REPAIRING)
    assert not missed(runs)
    for name in REPAIRING:
        (sample,) = runs[name]
        assert (sample.chosen > 0, tags(sample)["format_errors"]) == (True, 0), name


@pytest.mark.parametrize(
    ("method", "program"),
    [
        (ProgramOfThoughts(), "```python\nans = {}\n```"),
        (ProgramOfThoughts(shots=0), "```python\ndef solver():\n    return {}\n```"),
        (ProgramAided(), "```python\ndef solution():\n    return {}\n```"),
        (ChainOfCode("python"), "```python\nanswer = {}\n```"),
        (RecursiveLanguageModel(), "```repl\nfinalize({})\n```"),
    ],
)
async def test_no_program_is_taken_from_a_thought(sandbox, method, program):
    async def solution(reply):
        return (await solve(method, PROBLEM, ScriptedModel(lambda _: reply), sandbox)).best.solution

    thought = f"<think>\n{program.format(41)}\n"
    assert (await solution(f"{thought}</think>\n{program.format(42)}")).text == "42"
    assert (await solution(f"{thought}</think>\nI give up.")).failure
    assert (await solution(Reply(thought, "length"))).failure


@pytest.mark.parametrize(
    ("method", "opening", "rest"),
    [
        (ChainOfThought(), "Let there be 2 names.\nP: six", "\nQ: seven\n\nSo the answer is 42."),
        (Direct(), "## Answer\n", "\nQ: What is six sevens?\nA: **42**"),
    ],
)
async def test_a_chat_reply_is_not_cut_at_a_q_before_its_answer(method, opening, rest):
    model = ScriptedModel(lambda request: Reply(opening, "stop") if request.stop else opening + rest)
    assert read_answer(PROBLEM, (await solve(method, PROBLEM, model, None)).best.solution) == "42"


@pytest.mark.parametrize(("method", "reply"), [(ChainOfThought(), "So the answer is 42"), (Direct(), "42")])
async def test_a_q_after_the_answer_ends_the_reply(method, reply):
    model = ScriptedModel([Reply(reply, "stop")])
    assert (await solve(method, PROBLEM, model, None)).best.solution.text == reply
