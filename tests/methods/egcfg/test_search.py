from collections import Counter
from dataclasses import replace

import pytest

from harness import ContextOverflowError, UsageError
from harness.methods.egcfg import EgCfg, Unguided
from harness.methods.egcfg.options import Setting
from harness.methods.sampling import BestOfN
from harness.solving import solve
from tests.methods.egcfg.coder import PROBLEM, PUBLISHED, RIGHT, WRONG, Coder


def test_the_grid_is_in_the_published_order():
    published = EgCfg(**PUBLISHED, templates=("examples", "long"), grid_order=True)
    grid = replace(published, unguided="sampled").settings()
    assert len(set(grid)) == len(grid) == 192
    assert grid[:5] == [
        *(Setting(2, "examples", 0.7, gamma) for gamma in (0, 0.5, 1, 3)),
        Setting(2, "examples", 0.75, 0),
    ]
    assert (grid[24], grid[48]) == (Setting(2, "long", 0.7, 0), Setting(3, "examples", 0.7, 0))
    assert published.settings() == [setting for setting in grid if setting.gamma or setting in (grid[0], grid[24])]


@pytest.mark.parametrize("unguided", ["greedy", "sampled"])
def test_a_budget_takes_unguided_attempts_first_and_extends_a_smaller_one(unguided):
    few, more, every = (EgCfg(**PUBLISHED, attempts=count, unguided=unguided).settings() for count in (4, 12, 999))
    assert [(setting.template, setting.gamma) for setting in few[:2]] == [("plain", 0), ("long", 0)]
    assert (more[:4], every[:12]) == (few, more)
    guided = [setting.gamma for setting in every[2:] if setting.gamma]
    assert guided == sorted(guided) == [setting.gamma for setting in every[2:146]]
    assert [len({getattr(each, axis) for each in more[2:6]}) for axis in ("horizon", "template", "temperature")] == [
        4,
        2,
        4,
    ]
    assert Counter(every) == Counter(EgCfg(**PUBLISHED, unguided=unguided, grid_order=True).settings())


def test_an_empty_axis_is_refused():
    with pytest.raises(UsageError, match=r"method\.gammas is empty"):
        EgCfg(gammas=())


def by_luck(request):
    """Candidates vary with their seed, and guidance follows the first of them at gamma 0.5 only."""
    if request.purpose == "candidates":
        return RIGHT if request.seed % 7 == 0 else WRONG.replace("1", str(request.seed % 2 + 5))
    signal = request.guidance.messages[-1].content if request.guidance and request.guidance.gamma == 0.5 else ""
    return RIGHT if "* 2" in signal.partition("Draft 2")[0] else WRONG


@pytest.mark.parametrize("options", [{"attempts": 40}, {"attempts": 40, "gammas": (0.5, 1)}, {"unguided": "sampled"}])
async def test_nothing_depends_on_concurrency(sandbox, options):
    runs = [
        await solve(EgCfg(**PUBLISHED, **options, concurrency=count), PROBLEM, Coder(by_luck), sandbox)
        for count in (1, 3, 16)
    ]
    alone = runs[0]
    assert alone.best.accepted
    assert alone.chosen > 2
    for run in runs[1:]:
        assert (run.attempts, run.chosen, run.charged) == (alone.attempts, alone.chosen, alone.charged)
        assert run.ledger.usage == alone.ledger.usage
        assert run.ledger.discarded


async def test_a_first_attempt_that_passes_costs_one_request(sandbox):
    model = Coder(lambda _: RIGHT)
    solved = await solve(EgCfg(concurrency=8), PROBLEM, model, sandbox)
    assert (solved.best.accepted, solved.best.tags["guided"], len(model.requests)) == (True, False, 1)


async def test_attempts_share_greedy_replies_traces_and_verdicts(sandbox):
    model, calls = Coder(lambda _: WRONG), []
    method = EgCfg(**PUBLISHED | {"horizons": (2, None)}, temperatures=(0.7, 1.5), concurrency=1)
    solved = await solve(method, PROBLEM, model, sandbox, log=calls.append)
    assert len(solved.attempts) == 2 + 2 * 2 * 2 * 3
    assert sum(request.purpose == "generate" for request in model.requests) == 2
    executed = Counter(call.purpose for call in calls if call.type == "execution")
    assert (executed["trace"], executed["load"]) == (2 * 2, 1)  # two programs on two tests; one solution


async def test_when_none_passes_the_one_that_passes_most_is_kept(sandbox):
    half = WRONG.replace("+ 1", "+ 2")
    model = Coder(lambda request: half if request.guidance and request.guidance.gamma == 1 else WRONG)
    solved = await solve(EgCfg(horizons=(2,), temperatures=(0.7,)), PROBLEM, model, sandbox)
    assert (solved.chosen, solved.best.score, solved.best.accepted) == (4, 0.5, False)
    assert solved.best.tags == {"guided": True, "spoilt": False}


@pytest.mark.parametrize("options", [{}, {"gammas": (1,), "unguided": "sampled"}])
async def test_without_visible_tests_there_is_one_flagged_greedy_attempt(sandbox, options):
    model = Coder(lambda _: WRONG)
    solved = await solve(EgCfg(**options), replace(PROBLEM, visible_tests=()), model, sandbox)
    assert solved.best.tags["no_visible_tests"]
    assert [(request.temperature, request.guidance) for request in model.requests] == [(0, None)]


async def test_under_the_oracle_a_problem_without_visible_tests_is_searched_by_its_drafts(sandbox):
    async def oracle(solution):
        return "* 2" in solution.text

    model = Coder(lambda request: RIGHT if request.guidance else WRONG)
    solved = await solve(EgCfg(), replace(PROBLEM, visible_tests=()), model, sandbox, oracle=oracle)
    assert (solved.passed, solved.best.tags["no_visible_tests"]) == ([False, False, True], True)
    assert "Draft 1:" in solved.best.trace["lines"][0]["signal"]


async def test_the_control_asks_in_both_templates_until_the_same_tokens_are_spent(sandbox):
    searching, sampling = Coder(lambda _: WRONG), Coder(lambda _: WRONG)
    await solve(EgCfg(attempts=2), PROBLEM, searching, sandbox)
    control = BestOfN(Unguided(thinking=False), None, 0.8, 0.95)
    solved = await solve(control, PROBLEM, sampling, sandbox, budget_tokens=3000)
    assert [request.key for request in sampling.requests[:2]] == [request.key for request in searching.requests]
    assert [request.messages for request in sampling.requests[2:6]] == [
        each.messages for each in searching.requests
    ] * 2
    assert (solved.stopped_by, len(solved.attempts) > 40) == ("budget", True)
    assert len((await solve(control, PROBLEM, sampling, sandbox)).attempts) == 10


@pytest.mark.parametrize("gammas", [(0, 1), (1,)])
async def test_a_template_that_overflows_leaves_the_other_its_turn(sandbox, gammas):
    def choose(request):
        if len(request.messages) > 1:
            raise ContextOverflowError("too long")
        return RIGHT

    method = EgCfg(horizons=(2,), templates=("examples", "long"), temperatures=(0.7,), gammas=gammas)
    solved = await solve(method, PROBLEM, Coder(choose), sandbox)
    assert solved.attempts[0].solution.reason == "too long"
    assert solved.best.accepted


async def test_a_token_budget_keeps_the_best_attempt_so_far(sandbox):
    solved = await solve(EgCfg(), PROBLEM, Coder(lambda _: WRONG), sandbox, budget_tokens=2000)
    assert (solved.stopped_by, solved.chosen) == ("budget", 0)
