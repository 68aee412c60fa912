import asyncio
from dataclasses import replace

import pytest

from harness import ContextOverflowError, InfrastructureError, Problem, Reply
from harness.benchmarks.fresh import Fresh
from harness.contracts.model import plain_text
from harness.methods.rlm import RecursiveLanguageModel as Rlm
from harness.models.scripted import ScriptedModel
from harness.solving import solve
from tests.methods.rlm.scripts import block, solver_of

TEXT = "".join(f"record {number}\n" for number in range(1000))
PROBLEM = Problem("0", "t", "question", "How many?", context=TEXT)


def scripted(*turns, child=lambda request: "ok"):
    waiting = list(turns)
    return ScriptedModel(lambda request: child(request) if request.purpose == "sub-query" else waiting.pop(0))


async def rounds_of(sandbox, *blocks, **options):
    model = scripted(*map(block, blocks), block("finalize(1)"))
    return (await solve(Rlm(**options), PROBLEM, model, sandbox)).best.trace["rounds"]


@pytest.mark.parametrize("task", ["needles", "totals", "judgements"])
async def test_a_million_tokens_are_solved_from_a_short_root_prompt(sandbox, task):
    fresh = Fresh(length=1_000_000)
    problem, model = fresh.problem(f"{task}/0"), ScriptedModel(solver_of(task))
    solved = await solve(Rlm(), problem, model, sandbox)
    assert (await fresh.grade(problem, solved.best.solution, sandbox)).status == "correct"
    # No tokenizer makes more tokens than there are bytes.
    assert max(len(plain_text(r.messages).encode()) for r in model.requests if r.purpose == "generate") < 4000


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("context_meta()['lines'], context_meta()['chars']", f"(1000, {len(TEXT)})"),
        ("print(peek(0, 6), peek(2, 3, unit='lines'))", "record record 2"),
        ("[(hit['start'], hit['match']) for hit in search(r'\\d', max_hits=2)]", "[(7, '0'), (16, '1')]"),
        ("''.join(chunk(100)) == context, {piece[-1] for piece in chunk(100)}", "(True, {'\\n'})"),
        ("a, b = chunk(100, overlap=7)[:2]\na[-7:] == b[:7], max(map(len, chunk(5, 4)))", "(True, 5)"),
        ("context = 0\nobject(), len(peek(0, 9))", "(<object object>, 9)"),
    ],
)
async def test_the_function_table(sandbox, code, output):
    assert (await rounds_of(sandbox, code))[0]["output"].strip() == output


async def test_variables_last_and_errors_are_shown(sandbox):
    rounds = await rounds_of(sandbox, "x = 2\nprint('a')\n1 / 0", "exit()", "x +", "x")
    assert [row["error"].partition(":")[0] for row in rounds[:3]] == ["ZeroDivisionError", "SystemExit", "SyntaxError"]
    assert (rounds[0]["output"], rounds[3]["output"]) == ("a\n", "2\n")


async def test_a_huge_value_is_stored_and_previewed(sandbox):
    rounds = await rounds_of(sandbox, "print('x' * 50_000_000)", "len(output_1)")
    assert (rounds[0]["output"], rounds[1]["output"]) == ("x" * 800, "1000000\n")


@pytest.mark.parametrize(
    "code", ["while True: pass", "import re; re.match('(a+)+$', 'a' * 99 + 'b')", "import os; os._exit(0)"]
)
async def test_a_lost_repl_starts_again(sandbox, code):
    rounds = await rounds_of(sandbox, f"x = 1\n{code}", "len(context), 'x' in dir()", seconds=0.3)
    assert "starts again" in rounds[0]["error"]
    assert rounds[1]["output"] == f"({len(TEXT)}, False)\n"


async def test_a_flood_of_sub_queries_ends_at_its_budget(sandbox):
    rounds = await rounds_of(
        sandbox, "[sub_query('a') for _ in range(6)][-2:]", "while True: sub_query('a')", sub_calls=5
    )
    assert rounds[0]["output"] == "['ok', '[sub-call failed: the budget of sub-calls is spent]']\n"
    assert "sub-calls were spent" in rounds[1]["error"]
    assert sum(len(row["sub_calls"]) for row in rounds) == 5


@pytest.mark.parametrize(
    "turn", ["Sure!\n" + block("1"), block("1") + "\n" + block("2"), "```python\n1\n```", "```repl\n1", ""]
)
async def test_three_malformed_turns_in_a_row_end_the_run(sandbox, turn):
    best = (await solve(Rlm(), PROBLEM, scripted(turn, turn, block("1"), turn, turn, turn), sandbox)).best
    assert (best.solution.failure, best.tags["malformed_turns"]) == ("no_answer", 5)
    assert best.trace["ended"] == "3 malformed turns in a row"


@pytest.mark.parametrize(
    ("turn", "answer"),
    [
        (f"## Plan\n\n{block('x = 4')[:-4]}\n\nfinalize(x)\n```\n\nIt prints:\n```\n5\n```", "4"),
        ("1. Run:\n   ```python\n   finalize(4)\n   ```", "4"),
        (f"Not\n```python\nfinalize(5)\n```\nbut\n{block('finalize(4)')}", "4"),
        (f"{block('x = 4')}\n{block('finalize(x)')}", ""),
        ("Now:\n```repl\nfinalize(4)", ""),
    ],
)
async def test_unless_strict_one_whole_block_may_stand_amid_words(sandbox, turn, answer):
    best = (await solve(Rlm(strict=False, malformed_turns=1), PROBLEM, scripted(turn), sandbox)).best
    assert best.solution.text == answer


async def test_a_base_models_stop_string_closes_the_block(sandbox):
    solved = await solve(Rlm(), PROBLEM, scripted(Reply("```repl\nfinalize(7)", "stop")), sandbox)
    assert solved.best.solution.text == "7"


async def test_when_the_rounds_run_out_one_last_answer_is_asked_for_and_flagged(sandbox):
    best = (await solve(Rlm(rounds=2), PROBLEM, scripted(block("1"), block("2"), "The answer is 3."), sandbox)).best
    assert (best.solution.text, best.tags["forced_answer"]) == ("The answer is 3.", True)


async def test_a_batch_keeps_its_order_and_a_slice_that_does_not_fit_is_marked(sandbox):
    def child(request):
        if "big" in request.messages[0].content:
            raise ContextOverflowError("too long")
        return request.messages[0].content.split()[-1].upper()

    model = scripted(block("finalize(sub_query_batch('Shout', ['a', 'big', 'c']))"), child=child)
    assert (
        await solve(Rlm(), PROBLEM, model, sandbox)
    ).best.solution.text == "['A', '[sub-call failed: too long]', 'C']"


async def test_a_slow_child_is_no_wrong_answer(sandbox):
    class Stalled(ScriptedModel):
        async def generate(self, request):
            await asyncio.Event().wait()

    with pytest.raises(InfrastructureError, match="child_seconds"):
        await solve(Rlm(Stalled([]), child_seconds=0.01), PROBLEM, scripted(block("sub_query('a')")), sandbox)


def recursing(request):
    text = request.messages[0].content
    return block("finalize('(' + sub_rlm('Go on', 'part') + ')')") if "REPL" in text else "leaf"


async def test_the_child_model_answers_and_usage_is_kept_by_depth(sandbox):
    root, child = ScriptedModel(recursing), ScriptedModel(recursing)
    solved = await solve(Rlm(child, depth=3), PROBLEM, root, sandbox)
    assert solved.best.solution.text == "(((leaf)))"
    assert (len(root.requests), len(child.requests)) == (1, 3)
    assert sorted(row.scope for row in solved.ledger.usage) == ["", "sub", "sub/sub", "sub/sub/sub"]
    assert solved.best.trace["rounds"][0]["sub_calls"][0]["rounds"][0]["sub_calls"][0]["reply"] == "(leaf)"


async def test_recursion_at_full_concurrency_does_not_deadlock(sandbox):
    problems = [replace(PROBLEM, id=str(index)) for index in range(80)]
    async with asyncio.timeout(300):
        solved = await asyncio.gather(*(solve(Rlm(depth=2), p, ScriptedModel(recursing), sandbox) for p in problems))
    assert {each.best.solution.text for each in solved} == {"((leaf))"}


async def test_the_rounds_are_kept_when_the_token_budget_ends(sandbox):
    solved = await solve(Rlm(), PROBLEM, ScriptedModel(lambda _: block("1")), sandbox, budget_tokens=450)
    assert (solved.stopped_by, solved.best.solution.failure) == ("budget", "truncated")
    assert solved.best.trace["rounds"]
