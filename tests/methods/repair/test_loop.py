"""What holds for every repair method."""

import itertools
import json
from dataclasses import replace

import pytest

from harness import ContextOverflowError
from harness.contracts.model import plain_text
from harness.methods.prompting import Direct
from harness.methods.repair.ldb import Ldb
from harness.methods.repair.lpw import Lpw
from harness.methods.repair.mapcoder import MapCoder
from harness.methods.repair.mgdebugger import MgDebugger
from harness.methods.repair.self_debug import SelfDebug
from harness.records.reader import find_runs, read_calls, read_samples
from tests.cli.driving import Harness, write_rows
from tests.methods.repair.scripts import FUNCTION, RIGHT, WRONG, fenced, run, steps, turns
from tests.models.mock_server import MockServer

METHODS = [SelfDebug, Ldb, MgDebugger, MapCoder, Lpw]
APPROVAL = "\nConfidence: 50\nVerdict: correct"


def new_wrong_programs(body="return {}"):
    numbers = itertools.count(1000)
    return lambda request: fenced("def total(xs):\n    " + body.format(next(numbers))) + APPROVAL


@pytest.mark.parametrize("method", [SelfDebug, Ldb, MgDebugger])
async def test_the_draft_is_the_request_of_direct_and_a_passing_one_costs_nothing_more(sandbox, method):
    _, direct = await run(Direct(), FUNCTION, [fenced(RIGHT)], sandbox)
    solved, requests = await run(method(), FUNCTION, [fenced(RIGHT)], sandbox)
    assert requests == direct
    assert solved.best.accepted


@pytest.mark.parametrize("method", METHODS)
async def test_without_visible_tests_there_is_one_attempt(sandbox, method):
    async def never(solution):
        return False

    problem = replace(FUNCTION, visible_tests=())
    solved, requests = await run(method(), problem, new_wrong_programs(), sandbox, oracle=never)
    assert [attempt.tags["no_visible_tests"] for attempt in solved.attempts] == [True]
    assert {request.purpose for request in requests} == {"generate"}


@pytest.mark.parametrize("method", METHODS)
async def test_prompts_stop_growing_and_each_turn_is_in_one_trace(sandbox, method):
    flooding = new_wrong_programs("print('y' * 10**6)\n    return ['x' * 10**5, {}]")
    solved, requests = await run(method(rounds=6), FUNCTION, flooding, sandbox)
    sizes = [len(plain_text(request.messages)) for request in requests]
    half = len(sizes) * 2 // 3
    assert max(sizes[half:]) <= max(sizes[:half]) < 10_000
    assert len(solved.attempts) >= 7
    assert [turn["prompt"] for turn in turns(solved)] == [request.messages[-1].content for request in requests]
    assert requests[-1].purpose == "repair"
    trace = json.loads(json.dumps(solved.attempts[-1].trace))
    assert [test["status"] for test in trace["tests"]] == ["failed", "failed"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("reply", ["", "I cannot help with that."])
async def test_a_model_that_writes_no_code_ends_unaccepted_with_its_errors_counted(sandbox, method, reply):
    solved, requests = await run(method(), FUNCTION, lambda request: reply, sandbox)
    assert not solved.best.accepted
    assert solved.best.tags["format_errors"] >= 2
    assert solved.best.tags["replies"] == len(requests)
    assert all(message.content for request in requests for message in request.messages)


async def test_a_reply_without_code_leaves_the_program_under_repair(sandbox):
    script = [fenced(WRONG), "Sorry.", fenced(RIGHT)]
    solved, requests = await run(SelfDebug(feedback="unit_test"), FUNCTION, script, sandbox)
    assert WRONG in requests[-1].messages[-2].content
    assert solved.best.accepted


async def test_a_draft_without_code_is_asked_for_again(sandbox):
    solved, _ = await run(Ldb(), FUNCTION, ["Sorry.", fenced(RIGHT)], sandbox)
    assert steps(solved) == ["draft", "ask_again"]
    assert solved.best.accepted


@pytest.mark.parametrize(("temperature", "calls"), [(0, 4), (0.5, 11)])
async def test_only_a_greedy_loop_stops_when_it_repeats_itself(sandbox, temperature, calls):
    method = SelfDebug(feedback="unit_test", temperature=temperature)
    _, requests = await run(method, FUNCTION, lambda request: fenced(WRONG), sandbox)
    assert len(requests) == calls


@pytest.mark.parametrize("limit", ["budget", "context"])
async def test_at_a_limit_the_best_program_stands_with_the_whole_problems_counts(sandbox, limit):
    replies = [fenced(WRONG), "Sorry.", fenced("def total(xs):\n    return 1")]

    def script(request):
        if not replies and limit == "context":
            raise ContextOverflowError("Too long.")
        return replies.pop(0) if replies else "word " * 2000

    solved, _ = await run(SelfDebug(feedback="simple"), FUNCTION, script, sandbox, budget_tokens=1000)
    assert (solved.stopped_by, solved.chosen, len(solved.attempts)) == (limit, 0, 3)
    assert solved.best.tags["format_errors"] == 1


async def test_an_oracle_draws_mapcoder_on_to_its_next_plan(sandbox):
    async def oracle(solution):
        return RIGHT in solution.text

    overfitted = "def total(xs):\n    return 25 if xs else 0"
    script = ["Problem 1: a\nProblem 2: b\nTutorial: c", "one", "90", "two", "80", fenced(overfitted), fenced(RIGHT)]
    solved, _ = await run(MapCoder(recalls=2), FUNCTION, script, sandbox, oracle=oracle)
    assert (solved.passed, solved.chosen) == ([False, True], 1)


def test_no_step_meets_a_hidden_test(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("harness.solving.context.RECORDED_CHARACTERS", 10**9)
    canary = "c4nary5120"
    row = {"prompt": "Write f.", "tests": "assert f(2) == 4", "hidden_tests": f"assert f('{canary}') == 0"}
    program = "def g(x):\n    print(x)\n    return x\ndef f(x):\n    return g(x)\nassert g(1) == 2"
    with MockServer(lambda body: fenced(program) + APPROVAL) as server:
        rows = write_rows(tmp_path / "rows.jsonl", [row])
        methods = "method=self_debug,ldb,mgdebugger,mapcoder,lpw"
        Harness(tmp_path / "runs", server, capsys)(
            "-m", methods, "++method.rounds=1", "bench=file", f"bench.path={rows}"
        )
    folders = find_runs(tmp_path / "runs")
    samples = [sample for folder in folders for sample in read_samples(folder)]
    traces = [each.trace for sample in samples for each in (sample, *sample.attempts) if each.trace]
    reached = {turn["step"] for trace in traces for turn in trace["turns"]}
    assert reached >= {"revise", "judge", "regenerate", "derive_tests", "mend", "debug", "add_prints", "refine"}
    assert canary not in repr([list(read_calls(folder)) for folder in folders]) + repr(server.requests)
