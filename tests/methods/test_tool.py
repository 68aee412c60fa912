import json

import pytest

from harness import Problem, Reply, ToolCall, ToolResult, Usage
from harness.methods.tool import ToolCalling
from harness.models.scripted import ScriptedModel
from harness.replies import read_answer, read_program
from harness.solving import solve
from tests.methods.egcfg.coder import PROBLEM as TASK
from tests.methods.egcfg.coder import RIGHT

QUESTION = Problem("1", "t", "question", "What is 6 times 7?", answer_format="number")
ANSWER = "So the answer is 42."


def calling(*calls, finish="end"):
    """Each call is its code, or its name and its arguments as written."""
    calls = [("python", json.dumps({"code": call})) if isinstance(call, str) else call for call in calls]
    return Reply(
        "", finish, usage=Usage(10, 0, 10), tool_calls=tuple(ToolCall(str(n), *c) for n, c in enumerate(calls))
    )


async def results(sandbox, *replies, **options):
    model = ScriptedModel([*replies, ANSWER], ["tools"])
    attempt = (await solve(ToolCalling(**options), QUESTION, model, sandbox)).best
    assert read_answer(QUESTION, attempt.solution) == "42"
    told = [message.content for message in model.requests[-1].messages if isinstance(message, ToolResult)]
    assert told == [call["result"] for turn in attempt.trace["turns"] for call in turn["calls"]]
    return told


async def test_variables_last_and_several_calls_run_in_order(sandbox):
    told = await results(sandbox, calling("x = 6", "print('x is', x)\nx * 7"), calling("x += 1\nx / 0", "x"))
    assert "printed nothing" in told[0]
    assert told[1:] == ["x is 6\n42", "ZeroDivisionError: division by zero (line 2)", "7"]


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (("calculator", "{}"), 'no tool named "calculator". The only tool is "python"'),
        (("python", '{"code": "print(1)'), "not valid JSON (Unterminated string"),
        (("", "[" * 10**5), "not valid JSON (nested too deeply"),
        (("", '{"name": "python", "arguments": {"code": "1"}'), "a closing brace is missing"),
        (("", '{"code": "1"}'), "names no tool"),
        (("python", '{"source": "1"}'), 'one argument, "code"'),
        (("python", '{"code": 1}'), "holds no code"),
        (("python", '"print(1)"'), "holds no code"),
        ("def f(:", "SyntaxError"),
        ("exit()", "SystemExit"),
        ("input()", "EOFError"),
        ("print('\\ud800')", "\\ud800"),
        ("object()", "<object object>"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_faulty_call_is_answered_and_costs_no_variable(sandbox, call, said):
    _, told, after = await results(sandbox, calling("x = 5"), calling(call), calling("x"))
    assert (said in told, after) == (True, "5"), told


@pytest.mark.parametrize(
    ("code", "said"), [("while True: pass", "stopped after 0.3 seconds"), ("import os; os.abort()", "interpreter died")]
)
async def test_a_killed_interpreter_is_replaced_and_the_model_is_told(sandbox, code, said):
    _, told, after = await results(sandbox, calling("x = 5", code, "x"), seconds=0.3)
    assert said in told
    assert "define your variables" in told
    assert after.startswith("NameError")


async def test_long_output_keeps_its_start_and_the_error_at_its_end(sandbox):
    (told,) = await results(sandbox, calling("print('first')\nfor n in range(10 ** 5): print(n)\n[][0]"))
    assert (told[:5], told.rpartition("\n")[2][:10]) == ("first", "IndexError")
    assert len(told) <= 2000


async def test_a_cut_off_call_and_too_many_calls_are_told_why(sandbox):
    told = await results(sandbox, calling(("", '{"name": "pyt'), finish="length"), calling(*["1"] * 9))
    assert ("length limit" in told[0], told[1:9], "8 calls at most" in told[9]) == (True, ["1"] * 8, True)


async def test_after_the_last_round_it_is_asked_once_to_answer(sandbox):
    model = ScriptedModel(lambda request: calling(("", "?")) if request.may_call else ANSWER, ["tools"])
    attempt = (await solve(ToolCalling(), QUESTION, model, sandbox)).best
    assert [request.may_call for request in model.requests] == [True] * 8 + [False]
    assert "may not call the tool again" in model.requests[-1].messages[-1].content
    assert attempt.tags == {"tool_calls": 8, "failed_calls": 0, "refused_calls": 8, "rounds_ran_out": True}


async def test_a_coding_task_shows_its_tests_and_the_last_message_holds_the_program(sandbox):
    model = ScriptedModel([calling("def double(x): return 0"), f"Done:\n{RIGHT}"], ["tools"])
    attempt = (await solve(ToolCalling(), TASK, model, sandbox)).best
    assert "assert double(2) == 4" in model.requests[0].messages[0].content
    assert "x * 2" in read_program(TASK, attempt.solution)


async def test_a_past_turn_is_charged_once_and_a_budget_ends_the_rounds(sandbox):
    def script(request):
        prompt = sum(len(message.content) for message in request.messages) + 330 + 140 * (len(request.messages) // 2)
        return Reply("", usage=Usage(prompt, 0, 140), tool_calls=calling("1" + " " * 120).tool_calls)

    solved = await solve(ToolCalling(rounds=3), QUESTION, ScriptedModel(script, ["tools"]), sandbox)
    (usage,) = solved.ledger.usage
    assert usage.generated + 450 < solved.ledger.charged < usage.generated + 700 < usage.prompt
    cut = await solve(ToolCalling(), QUESTION, ScriptedModel(script, ["tools"]), sandbox, budget_tokens=800)
    assert (cut.stopped_by, cut.best.solution.failure) == ("budget", "truncated")
