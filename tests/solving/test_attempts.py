import asyncio
from dataclasses import dataclass
from functools import partial

import pytest

from harness import Attempt, ContextOverflowError, Message, Problem, Reply, Request, Solution, UsageError
from harness.models.scripted import ScriptedModel
from harness.solving import solve

PROBLEM = Problem("p", "t", "question", "?")


@dataclass
class Doing:
    solve: object


def asking(text, **settings):
    return Request((Message("user", text),), 100, **settings)


def scored(*scores):
    async def attempts(problem, context):
        for index, score in enumerate(scores):
            await context.generate(asking(f"{index} " * 10))
            yield Attempt(Solution(str(index)), score=score, accepted=score == 1)

    return Doing(attempts)


def ten_words():
    return ScriptedModel(lambda request: "w " * 10)


async def test_it_stops_at_the_first_accepted_attempt():
    solved = await solve(scored(0.5, 1, 1), PROBLEM, ten_words(), None)
    assert (solved.chosen, len(solved.attempts)) == (1, 2)


async def test_a_tie_goes_to_the_earliest():
    assert (await solve(scored(0, 0.5, 0.5, 0.2), PROBLEM, ten_words(), None)).chosen == 1


async def test_the_budget_keeps_the_best_attempt_so_far():
    solved = await solve(scored(0.2, 0.5, 1), PROBLEM, ten_words(), None, budget_tokens=45)
    assert (solved.chosen, solved.stopped_by) == (1, "budget")
    assert solved.charged[-1] <= 45


async def test_a_budget_too_small_for_one_attempt_is_a_truncation():
    solved = await solve(scored(1), PROBLEM, ten_words(), None, budget_tokens=5)
    assert solved.best.solution.failure == "truncated"


async def test_a_repeated_prefix_is_charged_once():
    async def growing(problem, context):
        for turn in range(5):
            await context.generate(asking("a long shared line\n" * 250 + f"turn {turn}"))
        yield Attempt(Solution())

    ledger = (await solve(Doing(growing), PROBLEM, ten_words(), None)).ledger
    assert ledger.usage[0].prompt == 5 * 1002
    assert 1002 + 50 <= ledger.charged <= 1002 + 50 + 20


async def test_unknown_usage_stays_unknown_and_cannot_be_budgeted():
    model = ScriptedModel(lambda request: Reply("x"))
    ledger = (await solve(scored(0, 0), PROBLEM, model, None)).ledger
    assert (ledger.usage[0].generated, ledger.charged) == (None, None)
    with pytest.raises(UsageError, match="no token counts"):
        await solve(scored(0, 0), PROBLEM, model, None, budget_tokens=100)


async def test_a_prompt_that_does_not_fit_is_told_apart():
    def overflow(request):
        raise ContextOverflowError("9000 tokens do not fit in 8192.")

    solved = await solve(scored(1), PROBLEM, ScriptedModel(overflow), None)
    assert (solved.stopped_by, solved.best.solution.reason) == ("context", "9000 tokens do not fit in 8192.")


@pytest.mark.parametrize(("passing", "chosen", "drawn"), [("2", 2, 3), ("never", 1, 4)])
async def test_an_oracle_draws_past_accepted_attempts(passing, chosen, drawn):
    async def oracle(solution):
        return solution.text == passing

    solved = await solve(scored(0, 1, 0, 1), PROBLEM, ten_words(), None, oracle=oracle)
    assert (solved.chosen, len(solved.attempts)) == (chosen, drawn)


async def test_seeds_and_usage_do_not_depend_on_concurrency():
    async def job(index, context):
        await asyncio.sleep(0.002 * (8 - index))
        return await context.generate(asking("go", temperature=1.0))

    async def searching(concurrency, problem, context):
        async with context.in_order([partial(job, index) for index in range(8)], concurrency) as replies:
            index = 0
            async for reply in replies:
                yield Attempt(Solution(reply.text), accepted=(index := index + 1) == 3)

    model = ScriptedModel(lambda request: str(request.seed))
    narrow, wide = [await solve(Doing(partial(searching, width)), PROBLEM, model, None) for width in (1, 8)]
    assert len({attempt.solution for attempt in narrow.attempts}) == 3
    assert (narrow.attempts, narrow.ledger.usage, narrow.charged) == (wide.attempts, wide.ledger.usage, wide.charged)
    assert len(wide.ledger.discarded) == 5
