import asyncio
import itertools
import json

import pytest

from harness import ContextOverflowError, InfrastructureError, Solution
from harness.methods.coc import ChainOfCode
from harness.models.scripted import ScriptedModel
from harness.solving import solve
from tests.methods.coc.helpers import PROBLEM, prompt, run, simulated

LOOP = """
count = 0
for item in ['pear', 'drum']:
    kind = kind_of(item, ret_type=str)
    if kind == 'fruit':
        count += 1
answer = count
"""


async def test_a_semantic_call_in_a_loop_is_simulated_on_every_turn(sandbox):
    attempt, requests = await run(sandbox, LOOP, "{'kind': 'fruit'}", "{'kind': 'instrument'}")
    assert attempt.solution == Solution("1", form="value")
    assert attempt.tags == {"python_only": False, "simulated_steps": 2}
    assert prompt(requests[2]).endswith(
        "Trace:\nstate: {}\n"
        "line: count = 0\ndelta state: {'count': 0}\n"
        "line: for item in ['pear', 'drum']:\ndelta state: {'item': 'pear'}\n"
        "line: kind = kind_of(item, ret_type=str)\ndelta state: {'kind': 'fruit'}\n"
        "line: if kind == 'fruit':\ndelta state: {}\n"
        "line: count += 1\ndelta state: {'count': 1}\n"
        "line: for item in ['pear', 'drum']:\ndelta state: {'item': 'drum'}\n"
        "line: kind = kind_of(item, ret_type=str)\ndelta state:"
    )
    assert PROBLEM.statement in prompt(requests[2])
    assert simulated(attempt)[0] == {
        "line": 3,
        "source": "kind = kind_of(item, ret_type=str)",
        "by": "model",
        "delta": {"kind": "'fruit'"},
        "error": "NameError: name 'kind_of' is not defined",
        "attempts": [{"reply": "{'kind': 'fruit'}", "rejected": ""}],
        "rests_on_simulation": ["kind"],
    }


CASES = {
    "condition": (
        "if is_red('sky'):\n    answer = 1\nelif is_blue('sky'):\n    answer = 2",
        ["{'condition': False}", "{'condition': True}"],
        "2",
    ),
    "while with else": (
        "n = 0\nwhile hungry(n):\n    n += 1\nelse:\n    answer = n",
        ["{'condition': True}", "{'condition': False}"],
        "1",
    ),
    "iterable": ("answer = ''\nfor c in colours('flag'):\n    answer += c", ["{'iterable': ['r', 'w']}"], "rw"),
    "iterable that fails late": (
        "answer = ''\nfor c in (c for c in 'abc' if c == 'a' or nice(c)):\n    answer += c",
        ["{'iterable': ['a', 'c']}"],
        "ac",
    ),
    "local of a function": (
        "w = 'global'\ndef f(x):\n    w = weight(x)\n    return w * 2\nanswer = (f('a'), f('b'), w)",
        ["{'w': 1}", "{'w': 5}"],
        "(2, 10, 'global')",
    ),
    "closure and global": (
        "def f():\n    n = 0\n    def g():\n        nonlocal n\n        global m\n        n, m = guess()\n"
        "    g()\n    return n\nanswer = f() + m",
        ["{'n': 3, 'm': 4}"],
        "7",
    ),
    "return": ("def f(x):\n    return size(x)\nanswer = [f(x) for x in 'a']", ["{'return_value': 4}"], "[4]"),
    "yield": ("def f():\n    yield size('a')\nanswer = list(f())", ["{'yielded_value': 4}"], "[4]"),
    "attribute": (
        "class A:\n    def __init__(self):\n        self.n = size('a')\nanswer = A().n",
        ["{'value': 4}"],
        "4",
    ),
    "match": ("match kind('a'):\n    case 'x':\n        answer = 1", ["{'subject': 'x'}"], "1"),
    "comprehension": ("kept = [x for x in 'abc' if nice(x)]\nanswer = len(kept)", ["{'kept': ['a', 'c']}"], "2"),
    "container with an alias": (
        "def fill(d):\n    d['k'] = size('k')\nmine = {}\nfill(mine)\nanswer = mine",
        ["{'d': {'k': 1}}"],
        "{'k': 1}",
    ),
    "python is tried first each time": (
        "answer = 0\nfor w in ['two', '3']:\n    n = int(w)\n    answer += n",
        ["{'n': 2}"],
        "5",
    ),
    "other variables stay": ("a, b = 1, 2\nc = f()\nanswer = (a, b, c)", ["{'c': (3,), 'a': 9}"], "(9, 2, (3,))"),
    "except for something else": (
        "try:\n    answer = f()\nexcept KeyError:\n    answer = 0",
        ["{'answer': 1}"],
        "1",
    ),
    "except in a caller": (
        "def g():\n    x = f()\n    return x\ntry:\n    answer = g()\nexcept NameError:\n    answer = 'own'",
        [],
        "own",
    ),
    "function defined under an except": (
        "try:\n    def g():\n        return f()\nexcept NameError:\n    pass\nanswer = g()",
        ["{'return_value': 1}"],
        "1",
    ),
    "endless recursion": ("def f(n):\n    return f(n + 1)\nanswer = f(0)", ["{'answer': 1}"], "1"),
    "unparsable line": ("n = the number of fruits\nanswer = n + 1", ["{'n': 2}"], "3"),
    "unparsable local": ("def f():\n    n = what's left\n    return n\nanswer = f()", ["{'n': 2}"], "2"),
    "unparsable header": ("if it is a fruit:\n    answer = 1", ["{'condition': True}"], "1"),
    "unclosed bracket": ("xs = [1,\n    2\nn = 3\nanswer = xs + [n]", ["{'xs': [1, 2]}"], "[1, 2, 3]"),
    "fault amid several lines": ("xs = [\n  1,\n  two and a half,\n]\nanswer = xs", ["{'xs': [1, 2.5]}"], "[1, 2.5]"),
    "stray return": ("answer = 2\nreturn answer", ["{}"], "2"),
    "no addresses": ("answer = object()", [], "<object object>"),
    "exit": ("import sys\nanswer = 2\nsys.exit()\nanswer = 3", [], "2"),
}


@pytest.mark.parametrize(("program", "replies", "answer"), CASES.values(), ids=CASES)
async def test_python_goes_on_from_the_models_value(sandbox, program, replies, answer):
    attempt, _ = await run(sandbox, program, *replies)
    assert attempt.solution == Solution(answer, form="value")
    assert attempt.tags == {"simulated_steps": len(replies), "python_only": not replies}


async def test_the_model_sees_an_expression_or_unparsable_line_as_it_was_written(sandbox):
    program = "n = how many?\nif n is a lot :\n    answer = 1"
    attempt, requests = await run(sandbox, program, "{'n': 9}", "{'condition': True}")
    assert prompt(requests[1]).endswith("line: n = how many?\ndelta state:")
    assert prompt(requests[2]).endswith("line: condition = n is a lot\ndelta state:")
    assert simulated(attempt)[1]["source"] == "if n is a lot:"
    assert simulated(attempt)[0]["error"].startswith("SyntaxError")


async def test_an_invalid_reply_is_retried_with_the_reason(sandbox):
    program = "answer = count(ret_type=int)"
    attempt, requests = await run(sandbox, program, "{'answer': '3'}", "Three.", "{'answer': 3}")
    assert attempt.solution.text == "3"
    assert "rejected: 'answer' must be int, not str\n" in prompt(requests[2])
    assert prompt(requests[3]).startswith(prompt(requests[2]))
    assert [bool(tried["rejected"]) for tried in simulated(attempt)[0]["attempts"]] == [True, True, False]


async def test_after_three_invalid_replies_the_model_gives_the_final_answer(sandbox):
    program = "n = 1\ntry:\n    if f():\n        answer = 1\nfinally:\n    answer = 2"
    attempt, requests = await run(sandbox, program, *["{'condition': 'yes'}"] * 3, "It is 7.")
    assert attempt.solution == Solution("It is 7.")
    assert "must be bool" in attempt.trace["fallback"]
    assert prompt(requests[-1]).endswith("delta state: {'n': 1}\n... (1 steps omitted)\nA:")


async def test_lost_block_structure_falls_back_to_a_whole_trace(sandbox):
    attempt, requests = await run(sandbox, "if x:\nanswer = 1", "line: answer = 1\ndelta state: {'answer': 1}\nA: 1")
    assert attempt.solution == Solution("1")
    assert "IndentationError" in attempt.trace["fallback"]
    assert requests[1].max_tokens == ChainOfCode.trace_tokens


@pytest.mark.parametrize(
    ("program", "why"),
    [
        ("x = 1", "no value"),
        ("raise ValueError('no')", "ValueError: no"),
        ("while True:\n    pass", "more than 0.3 seconds"),
        ("import os\nos._exit(1)", ""),
        ("__coc__._host('record', 'junk')", "interfered"),
    ],
)
async def test_a_program_that_cannot_finish_leaves_the_answer_to_the_model(sandbox, program, why):
    attempt, _ = await run(sandbox, program, "4", seconds=0.3 if "seconds" in why else 5)
    assert attempt.solution == Solution("4")
    assert attempt.trace["fallback"]
    assert why in attempt.trace["fallback"]
    assert attempt.tags["python_only"] is False


async def test_simulated_steps_are_bounded(sandbox):
    attempt, _ = await run(sandbox, "while True:\n    x = f()", *["{'x': 1}"] * 3, "4", max_simulated_steps=3)
    assert "more than 3 simulated steps" in attempt.trace["fallback"]


async def test_waiting_for_the_model_is_not_python_time(sandbox):
    class Slow(ScriptedModel):
        async def generate(self, request):
            await asyncio.sleep(0.7 if request.purpose == "simulate" else 0)
            return await super().generate(request)

    model = Slow(["answer = f()", "{'answer': 1}"])
    assert (await solve(ChainOfCode(seconds=0.5), PROBLEM, model, sandbox)).best.solution.form == "value"


async def test_a_long_loop_is_counted_and_the_values_that_a_line_reads_are_restated(sandbox):
    program = """
    name = 'pear'
    xs = []
    for i in range(50_000):
        xs.append(i)
    kind = kind_of(name, xs)
    answer = (kind, len(xs))
    """
    attempt, requests = await run(sandbox, program, "{'kind': 'fruit'}")
    assert attempt.solution.text == "('fruit', 50000)"
    *_, omitted, restated, _, _ = prompt(requests[1]).splitlines()
    assert omitted.endswith("steps omitted)")
    assert restated.startswith("state: {'name': 'pear', 'xs': [0, 1, 2,")
    assert restated.endswith("... (length 50000)}")
    assert len(prompt(requests[1])) < 8000
    assert len(attempt.trace["steps"]) + attempt.trace["elided_steps"] == 100_004
    assert len(json.dumps(attempt.trace)) < 150_000


async def test_a_large_state_does_not_spend_the_programs_time_on_tracing(sandbox):
    lists = "\n".join(f"v{n} = list(range(200))" for n in range(300))
    attempt, _ = await run(sandbox, f"{lists}\nfor i in range(200):\n    v0[0] = i\nanswer = f()", "{'answer': 1}")
    assert attempt.solution == Solution("1", form="value")


async def test_a_long_trace_shows_at_most_fifty_steps_and_mostly_extends_the_prompt_before(sandbox):
    program = "for i in range(60):\n    x = f(i)\nanswer = x"
    _, requests = await run(sandbox, program, *["{'x': 1}"] * 60)
    prompts = [prompt(request) for request in requests[1:]]
    assert max(text.count("\nline: ") for text in prompts) <= 51
    assert sum(not later.startswith(earlier) for earlier, later in itertools.pairwise(prompts)) == 3


async def test_values_that_rest_on_simulation_are_marked(sandbox):
    program = """
    def double(n):
        return n * 2
    def judged():
        j = judge()
        return j
    plain, kept, seen = 1, 0, []
    guess = f()
    derived = double(guess)
    honest = double(plain)
    called = judged()
    seen.append(guess)
    if guess > 5:
        kept = 1
    unchosen = kept
    guess = 2
    answer = guess + plain
    """
    attempt, _ = await run(sandbox, program, "{'guess': 3}", "{'j': 1}")
    last = {name: name in step["rests_on_simulation"] for step in attempt.trace["steps"] for name in step["delta"]}
    assert {name for name, rests in last.items() if rests} == {"derived", "j", "called", "seen", "unchosen"}


async def test_changes_in_place_show_and_other_kinds_of_value_do_not(sandbox):
    attempt, _ = await run(sandbox, "import math\na = b = []\nb.append(1)\nanswer = 1\nanswer = 1")
    deltas = [step["delta"] for step in attempt.trace["steps"]]
    assert deltas == [{}, {"a": "[]", "b": "[]"}, {"a": "[1]", "b": "[1]"}, {"answer": "1"}, {"answer": "1"}]


def failing_with(error):
    def script(request):
        if "Trace:" in prompt(request):
            raise error
        return "answer = f()" if request.purpose == "generate" else "4"

    return ScriptedModel(script)


async def test_a_server_fault_during_simulation_is_not_an_answer(sandbox):
    with pytest.raises(InfrastructureError):
        await solve(ChainOfCode(), PROBLEM, failing_with(InfrastructureError("down")), sandbox)


async def test_a_trace_beyond_the_context_falls_back_to_the_program_alone(sandbox):
    attempt = (await solve(ChainOfCode(), PROBLEM, failing_with(ContextOverflowError("full")), sandbox)).best
    assert attempt.solution == Solution("4")
    assert "context" in attempt.trace["fallback"]


async def test_without_prefill_the_turn_closes_with_the_line_its_values_and_the_variable_wanted(sandbox):
    line = "kind = kind_of(item, ret_type=str)"
    _, requests = await run(sandbox, f"item = 'pear'\n{line}\nanswer = kind", "{'kind': 'fruit'}")
    assert requests[1].messages[-1].content.splitlines()[-3:] == [
        line,
        "Right now, item = 'pear'",
        "Run that line once, and reply with its delta state: one dict that gives the value of 'kind'.",
    ]
