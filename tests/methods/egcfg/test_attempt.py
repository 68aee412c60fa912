from dataclasses import replace

import pytest

from harness import Case, ContextOverflowError, Problem, Reply, TokenChange, Usage
from harness.checking import parse_cases, run_cases
from harness.methods.egcfg import EgCfg
from harness.methods.egcfg.templates import examples
from harness.methods.tracing import TraceLimits
from harness.models.scripted import ScriptedModel
from harness.solving import solve
from tests.methods.egcfg.coder import PROBLEM, RIGHT, WRONG, Coder, continued, one_attempt


def guided_right(request):
    return RIGHT if request.guidance else WRONG


def asked(model, purpose):
    return [request for request in model.requests if request.purpose == purpose]


async def test_each_line_is_decoded_under_its_own_signal(sandbox):
    model = Coder(guided_right)
    attempt = (await solve(one_attempt(), PROBLEM, model, sandbox)).best
    lines = attempt.trace["lines"]
    assert attempt.accepted
    assert attempt.trace["preamble"] == "```python\ndef double("
    assert [line["text"] for line in lines] == ["x):\n", "    y = x * 2\n", "    return y\n", ""]
    assert lines[1]["candidates"] == [
        {
            "code": "def double(x):\n    y = x + 1\n    return y",
            "traces": [
                {
                    "invocation": f"`double({x})`",
                    "trace": f"It entered double, where x is the int {x}.\nIt ran `y = x + 1`.\n"
                    f"Now y is the int {x + 1}.\nIt ran `return y`.\nIt returned {x + 1}.",
                }
                for x in (2, 0)
            ],
        }
    ]
    for request, line in zip(asked(model, "guidance"), lines, strict=True):
        assert request.guidance.messages[-1].content == f"{request.messages[-1].content}\n{line['signal']}"
        assert line["signal"].splitlines()[-1].startswith("Now write the correct and complete solution")
        assert (request.max_lines, request.temperature, request.guidance.gamma) == (1, 0, 3)
    assert all(request.prefill_ids == tuple(map(ord, request.prefill)) for request in asked(model, "guidance")[1:])

    candidates = asked(model, "candidates")
    assert len({request.seed for request in candidates}) == len(candidates) == 3 * len(lines)
    assert {(each.max_lines, each.temperature, each.top_p, each.guidance) for each in candidates} == {
        (2, 0.7, 0.95, None)
    }
    assert {request.messages for request in model.requests} == {model.requests[0].messages}


async def test_changed_tokens_are_recorded_within_their_line(sandbox):
    def script(request):
        reply = continued(request, RIGHT)
        if request.guidance and "*" in reply.text[len(request.prefill) :]:
            return replace(reply, changes=(TokenChange(reply.text.index("*"), "*", "+"),))
        return reply

    attempt = (await solve(one_attempt(), PROBLEM, ScriptedModel(script), sandbox)).best
    assert attempt.trace["lines"][1]["changes"] == [{"offset": 10, "chosen": "*", "plain": "+"}]
    assert attempt.tags == {"guided": True, "spoilt": False, "changed_tokens": 1}


async def test_a_minimal_trace_holds_only_the_final_locals(sandbox):
    attempt = (await solve(one_attempt(trace="minimal"), PROBLEM, Coder(guided_right), sandbox)).best
    (first, _) = attempt.trace["lines"][1]["candidates"][0]["traces"]
    assert first["trace"] == "At the end x is the int 2, y is the int 3.\nIt returned 3."


async def test_without_a_runnable_candidate_the_line_is_unguided(sandbox):
    model = Coder(lambda request: "```python\ndef double(!\n!\n```" if request.purpose == "candidates" else RIGHT)
    attempt = (await solve(one_attempt(), PROBLEM, model, sandbox)).best
    assert asked(model, "guidance")[0].guidance is None
    assert attempt.accepted
    assert (attempt.trace["lines"][0]["signal"], attempt.trace["lines"][0]["shortened"]) == ("", False)


async def test_too_few_distinct_candidates_are_topped_up_when_asked(sandbox):
    model = Coder(lambda request: RIGHT if request.temperature > 0.7 else WRONG)
    attempt = (await solve(one_attempt(top_up=2), PROBLEM, model, sandbox)).best
    assert [request.temperature for request in asked(model, "candidates")[:5]] == [0.7] * 3 + [1.2 * 0.7] * 2
    assert len(attempt.trace["lines"][0]["candidates"]) == 2


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("while True: x += 1", "timed out: no result within 2000 steps"),
        ("return double(x + 1)", "raised RecursionError"),
        ("x = input()", "raised EOFError"),
        ("while True: print('spam' * 100)", "printed 'spamspam"),
        ("x = [list(range(10 ** 5))] * 10 ** 5", "x is the list [[0, 1, 2"),
        ("x = 10 ** 10 ** 10", "timed out: no result within 0.3 s"),
        ("__import__('os').abort()", "crashed"),
    ],
)
async def test_hostile_candidates_give_a_bounded_signal(sandbox, body, said):
    hostile = f"```python\ndef double(x):\n    {body}\n```"
    model = Coder(lambda request: hostile if request.purpose == "candidates" else RIGHT)
    method = one_attempt(trace_limits=TraceLimits(seconds=0.3, steps=2000))
    attempt = (await solve(method, replace(PROBLEM, visible_tests=PROBLEM.visible_tests[:1]), model, sandbox)).best
    assert attempt.accepted
    assert said in attempt.trace["lines"][0]["signal"]
    assert len(attempt.trace["lines"][0]["signal"]) < 3000


@pytest.mark.parametrize("refuses", [True, False])
@pytest.mark.parametrize(("dropped", "runs"), [(1, 2), (2, 2), (3, 1), (4, 0)])
async def test_a_signal_that_overflows_is_shortened_by_the_stated_rule(sandbox, dropped, runs, refuses):
    offered = []

    def script(request):
        if request.guidance and request.prefill.endswith("("):
            offered.append(request.guidance.messages[-1].content)
            if len(offered) <= dropped and refuses:
                raise ContextOverflowError("too long")
            if len(offered) <= dropped:  # the prompt fits, but the line does not
                return Reply(request.prefill + "x", "length", usage=Usage(1, 0, 1))
        return continued(request, RIGHT)

    attempt = (await solve(one_attempt(), PROBLEM, ScriptedModel(script), sandbox)).best
    first, second, *_ = attempt.trace["lines"]
    assert attempt.accepted
    assert (first["shortened"], second["shortened"]) == (True, False)
    assert first["signal"].count("Run on") == runs
    assert "It entered double" in offered[0]
    assert "It entered double" not in first["signal"]


async def test_an_attempt_stops_at_its_token_and_time_limits(sandbox):
    endless = "```python\ndef double(x):\n" + "    x += 0\n" * 99
    attempt = (await solve(one_attempt(max_tokens=30), PROBLEM, Coder(lambda _: endless), sandbox)).best
    assert attempt.solution.truncated
    assert len(attempt.solution.text) - len(attempt.trace["preamble"]) == 30

    slow = ScriptedModel(lambda request: replace(continued(request, endless), seconds=600))
    attempt = (await solve(one_attempt(), PROBLEM, slow, sandbox)).best
    assert (attempt.solution.truncated, len(attempt.trace["lines"])) == (True, 2)


@pytest.mark.parametrize(
    ("greedy", "preamble"),
    [
        ("```python\nimport math\n\ndef double(x):\n```", "```python\nimport math\n\ndef double("),
        ("First, think.\n\n```py\ndef double(x):\n```", "First, think.\n\n```py\ndef double("),
        ("A helper:\n```python\nK = 2\n```\nThen more.", "A helper:\n```python\nK = 2\ndef double("),
        ("Doubling is adding.\nUse `def double(x)` here.", "Doubling is adding.\n```python\ndef double("),
        ("Here it is:\n```\ndef double(x):\n```", "Here it is:\n```python\ndef double("),
        ("So:\n```python\nclass A:\n    def double(x):\n```", "So:\n```python\ndef double("),
        ("and so on " * 200, "```python\ndef double("),
    ],
    ids=lambda text: text[:12],
)
@pytest.mark.parametrize("gammas", [(3,), (0, 3)])
async def test_the_preamble_ends_where_the_function_opens(sandbox, greedy, preamble, gammas):
    model = Coder(lambda _: greedy)
    solved = await solve(one_attempt(gammas=gammas), PROBLEM, model, sandbox, oracle=never)
    assert solved.attempts[-1].trace["preamble"] == preamble
    assert sum(not request.prefill for request in asked(model, "generate")) == 1


async def never(solution):
    return False


async def test_a_sampled_preamble_is_cut_from_the_last_block_that_defines_the_function(sandbox):
    kept = f"First try:\n{WRONG}\nBetter:\n```python\nimport math\n"
    replies = ["No code.", f"{kept}def double(x):\n    y = 2 * x\n    return y\n```\nUse:\n```\ndouble(1)\n```\n"]
    whole = replies[-1]
    model = ScriptedModel(lambda request: continued(request, whole if request.prefill else replies.pop(0)))
    attempt = (await solve(one_attempt(unguided="sampled"), PROBLEM, model, sandbox)).best
    assert attempt.trace["preamble"] == f"{kept}def double("
    assert attempt.trace["lines"][0]["candidates"][0]["code"] == "import math\n\ndef double(x):\n    y = 2 * x"
    assert attempt.accepted
    assert [(request.temperature, request.max_tokens) for request in asked(model, "generate")] == [(0.7, 2048)] * 2


@pytest.mark.parametrize("prose", [True, False])
async def test_guidance_starts_at_the_name_although_the_problem_gives_the_signature(sandbox, prose):
    starter = 'from math import floor\ndef double(x):\n    """Twice x."""\n'
    model = Coder(lambda _: f"```python\n{starter}    return floor(2 * x)\n```")
    problem = replace(PROBLEM, statement=starter, starter=starter)
    attempt = (await solve(one_attempt(prose=prose), problem, model, sandbox)).best
    assert attempt.accepted
    assert attempt.trace["preamble"] == "```python\nfrom math import floor\ndef double("
    assert "returned 4" in attempt.trace["lines"][1]["signal"]
    assert "Twice" not in attempt.trace["lines"][1]["signal"]


BEST = {"horizons": (None,), "trace": "outcome", "verdicts": True, "drafts": "best", "top_k": 5}


async def test_by_default_the_signal_is_the_best_draft_so_far_with_its_verdicts(sandbox):
    assert replace(EgCfg(), **BEST) == EgCfg()
    half = WRONG.replace("+ 1", "+ 2")
    drafts = iter([WRONG, half, WRONG, WRONG, WRONG, WRONG, *[RIGHT] * 3])
    model = Coder(lambda request: next(drafts) if request.purpose == "candidates" else RIGHT)
    attempt = (await solve(one_attempt(**BEST), PROBLEM, model, sandbox)).best
    shown = [
        [candidate["code"].split("\n")[1].strip() for candidate in line["candidates"]]
        for line in attempt.trace["lines"]
    ]
    assert shown == [["y = x + 2"], ["y = x + 2"], ["y = x * 2"], ["y = x * 2"]]
    first, *_, last = (line["signal"] for line in attempt.trace["lines"])
    assert (
        "It returned 4.\nThat is right.\nRun on `double(0)`:\nIt returned 2.\nThat is wrong: the test expects 0."
        in first
    )
    assert ("passes every test" in first, "Draft 1 passes every test" in last) == (False, True)
    assert {request.guidance.top_k for request in asked(model, "guidance")} == {5}


async def test_lines_that_add_nothing_to_the_program_draw_no_candidates(sandbox):
    wordy = WRONG.replace(":\n", ':\n    """Twice\n\n    x."""\n    # so\n').replace(
        "y\n```", "y\n\nprint(double(1))\n```"
    )
    model = Coder(lambda _: wordy)
    attempt = (await solve(one_attempt(**BEST), PROBLEM, model, sandbox)).best
    assert (len(attempt.trace["lines"]), len(asked(model, "candidates"))) == (10, 3 * 4)


@pytest.mark.parametrize(
    ("code", "flaw"),
    [
        ("def double(x):\n    return 2 * x  # it ran well", None),
        ("def double(x):\n    return (x", "unparsable"),
        ('def double(x):\n    """Twice x."""', "empty"),
        ("import math\ndef double(x):\n    pass\nprint(1)", "empty"),
        ("def double(x):\n    return x\nRun on `double(2)`:", "copied_signal"),
        ("def double(x):\n    return x  # It returned 2.", "copied_signal"),
    ],
)
async def test_an_attempt_that_its_form_spoils_is_tagged(sandbox, code, flaw):
    tags = (await solve(one_attempt(), PROBLEM, Coder(lambda _: f"```python\n{code}\n```"), sandbox)).best.tags
    assert (tags["spoilt"], flaw is None or tags[flaw]) == (flaw is not None, True)


async def test_each_trace_of_a_script_is_labelled_with_its_own_streams(sandbox):
    cases = (Case(stdin="2\n", expected="4\n"), Case(stdin="5\n", expected="10\n"))
    wrong, right = (f"```python\ndef solve():\n    print(int(input()) {end})\n```" for end in ("+ 2", "* 2"))
    model = Coder(lambda request: right if request.guidance else wrong)
    problem = Problem("1", "t", "stdio", "Double it.", visible_tests=cases)
    attempt = (await solve(one_attempt(stdio_max_tokens=1536), problem, model, sandbox)).best
    _, second = attempt.trace["lines"][0]["candidates"][0]["traces"]
    assert attempt.accepted
    assert second["invocation"] == "the input '5\\n'"
    assert second["trace"].endswith("It printed '7\\n'.\nThe test expects '10\\n'.")
    assert model.requests[0].max_tokens == 1536


@pytest.mark.parametrize(
    ("setup", "snippet", "said"),
    [
        ("rows = [3, 4]\n[insert]\n", "result = sum(rows)", "It ran `result = sum(rows)`.\nNow result is the int 7."),
        ("def f(rows):\n[insert]\nresult = f([3, 4])", "    return sum(rows)", "returned 7"),
    ],
)
async def test_a_snippet_is_guided_from_its_first_line(sandbox, setup, snippet, said):
    problem = Problem("1", "t", "snippet", "Add the rows.", visible_tests=(Case(setup),))
    attempt = (await solve(one_attempt(), problem, Coder(lambda _: f"```python\n{snippet}\n```"), sandbox)).best
    assert attempt.accepted
    assert attempt.trace["preamble"] == "```python\n"
    assert said in attempt.trace["lines"][0]["signal"]


async def test_tests_that_share_state_are_traced_too(sandbox):
    problem = replace(PROBLEM, visible_tests=parse_cases("n = 21\nassert double(n) == 42"))
    attempt = (await solve(one_attempt(), problem, Coder(guided_right), sandbox)).best
    assert "returned 22" in attempt.trace["lines"][1]["signal"]


@pytest.mark.parametrize("kind", ["function", "stdio", "snippet"])
async def test_the_worked_examples_pass_their_tests(sandbox, kind):
    assert len(examples(kind)) == 3
    for example in examples(kind):
        if "pandas" in example.problem.statement:  # which the base environment lacks
            continue
        results = await run_cases(example.problem, example.code, example.problem.visible_tests, sandbox)
        assert results
        assert all(result.passed for result in results), results


@pytest.mark.parametrize("unguided", ["greedy", "sampled"])
async def test_no_request_lets_the_model_think(sandbox, unguided):
    model = Coder(lambda _: WRONG)
    await solve(one_attempt(gammas=(0, 3), unguided=unguided), PROBLEM, model, sandbox)
    assert {request.purpose for request in model.requests} == {"generate", "candidates", "guidance"}
    assert not any(request.thinking for request in model.requests)


async def test_a_token_that_joins_punctuation_to_several_newlines_ends_one_line(sandbox):
    program = "```python\ndef double(x):\n    y = (x * 2)\n\n    z = [y]\n\n\n    return z[0]\n```"

    def joined(request):
        """As Llama 3's tokenizer would: a line's last token takes all the newlines that follow."""
        reply = continued(request, program)
        if reply.finish != "lines":
            return reply
        text = program[: len(program) - len(program[len(reply.text) :].lstrip("\n"))]
        return replace(reply, text=text, token_ids=tuple(map(ord, text)))

    attempt = (await solve(one_attempt(), PROBLEM, ScriptedModel(joined, ["prefill", "guidance"]), sandbox)).best
    lines = attempt.trace["lines"]
    assert attempt.accepted
    assert [line["text"] for line in lines[:3]] == ["x):\n", "    y = (x * 2)\n\n", "    z = [y]\n\n\n"]
    assert lines[1]["candidates"][0]["code"] == "def double(x):\n    y = x * 2"
