"""Prices, caps and estimates."""

import json
import random
import re
from collections import Counter

import numpy as np
import pytest

from harness.records.reader import find_runs, read_run, read_samples
from harness.runner.forecast import total
from harness.runner.order import ProblemRef
from tests.models.mock_server import BROKEN, completion, prompt_of

PRICES = ("model.prompt_price=1000", "model.generated_price=4000")
SUMS = ("bench=fresh", "bench.tasks=[arithmetic]")
SWEEP = ("-m", "method=cot,direct,coc", *SUMS, "limit=60", *PRICES)


def varied(body, seed=0):
    """Of lengths with a long tail. Its program needs two more calls."""
    words = "so " * int(random.Random(f"{seed}{prompt_of(body)}").lognormvariate(3.5, 0.8))
    if "Answer each question with one Python program" in prompt_of(body):
        return f"```python\n# {words}\nx = guess(1)\nanswer = guess(x)\n```"
    return "{'x': 1, 'answer': 2}" if "delta state" in prompt_of(body) else f"{words}So the answer is 2."


def charges(harness):
    used = (completion(body, harness.server.script(body))["usage"] for body in harness.server.requests)
    return [(each["prompt_tokens"] * 1000 + each["completion_tokens"] * 4000) / 1e6 for each in used]


def repeats(harness):
    return Counter(json.dumps(body["messages"]) for body in harness.server.requests).most_common(1)[0][1] - 1


@pytest.mark.parametrize("cache", ["true", "false"])
def test_a_capped_sweep_stops_fairly_and_when_resumed_pays_for_nothing_twice(harness, cache):
    harness.server.script, harness.server.latency = varied, 0.002
    options = (*SWEEP, f"cache={cache}", "model.concurrency=4")
    printed = harness(*options, "budget.total_cost=40", status=5)
    paid = charges(harness)
    assert 40 <= sum(paid) <= 40 + 4 * max(paid)
    assert f"having spent ${sum(paid):.2f} of $40.00" in printed
    assert re.search(r"spent \$[\d.]+ of \$40\.00\]", printed)
    counts = re.findall(r"PARTIAL (\d+) of 60 ", printed)
    assert len(counts) == 3
    assert len(set(counts)) == 1
    assert max(len(list(read_samples(run))) for run in find_runs(harness.results)) - int(counts[0]) <= 2

    harness(*options, "budget.total_cost=40", status=5)
    assert charges(harness) == paid
    for cap in (41, 42.5, 70):
        harness(*options, f"budget.total_cost={cap}", status=5)
        assert cap <= sum(charges(harness)) <= cap + 4 * max(charges(harness))
    harness(*options)
    assert repeats(harness) == 0
    assert [read_run(run).summary.n for run in find_runs(harness.results)] == [60] * 3
    harness(*options, "budget.total_cost=1")


def test_calls_that_run_side_by_side_are_kept_when_the_cap_is_met(harness):
    seen = Counter()

    def counting(body):
        seen[prompt_of(body), body["seed"]] += 1
        return "So the answer is 2."

    harness.server.script, harness.server.latency = counting, 0.02
    options = ("method=self_consistency", "method.n=12", *SUMS, "limit=6", "cache=false")
    assert "3,000 tokens" in harness(*options, "budget.total_tokens=3000", status=5)
    harness(*options)
    assert list(seen.values()) == [1] * 72


def test_a_cap_counts_what_was_spent_before_there_were_prices(harness):
    harness.server.script = varied
    harness("method=cot", *SUMS, "limit=10")
    spent = sum(charges(harness))
    harness("method=cot", *SUMS, "limit=20", *PRICES, f"budget.total_cost={spent * 0.99}", status=5)
    assert len(harness.server.requests) == 10


def test_under_a_cap_a_server_that_goes_down_ends_the_job(harness):
    harness.server.script = lambda body: "So the answer is 2." if len(harness.server.requests) < 30 else BROKEN
    harness("method=cot", *SUMS, "concurrency=1", "budget.total_tokens=10000", status=3)
    assert len(harness.server.requests) < 250


def test_a_cap_covers_controls(harness):
    harness.server.script = varied
    options = ("method=coc", "control=true", *SUMS, "limit=3", *PRICES)
    harness(*options[:1], *options[2:])
    cap = f"budget.total_cost={sum(charges(harness)) + 0.5}"
    harness(*options, cap, status=5)
    paid = charges(harness)
    harness(*options, cap, status=5)
    assert charges(harness) == paid


def test_the_shards_of_a_launcher_share_one_cap(harness):
    harness.server.script = varied
    options = ("method=cot", *SUMS, "limit=100", *PRICES, "concurrency=2", "shards=2", "launcher=local", "gpus=0")
    harness(*options, "budget.total_cost=5", status=5)
    assert 5 <= sum(paid := charges(harness)) <= 5 + 4 * max(paid)


@pytest.mark.parametrize(
    ("options", "said", "calls"),
    [
        (("budget.total_cost=1",), "set model.prompt_price", 4),
        (("budget.total_cost=1", "model=smollm2_135m"), "only a server charges", 0),
        (("budget.total_cost=-1", *PRICES), "budget.total_cost cannot be -1", 0),
        (("budget.total_tokens=1,2", "-m"), "one value", 0),
    ],
)
def test_a_cap_that_cannot_be_kept_is_refused(harness, options, said, calls):
    assert said in harness("method=cot", *options, status=2)
    assert len(harness.server.requests) <= calls


def test_listed_prices_are_marked_and_yield_to_the_users_and_to_a_server_of_their_own(harness, tmp_path):
    def cost(*options):
        harness.results = tmp_path / str(len(harness.server.requests))
        printed = harness("method=cot", "limit=1", "model.name=gpt-4o-mini", "cache=false", *options)
        (row,) = harness.samples[0].usage
        return row.cost and row.cost * 1e6 / (row.prompt + 4 * row.generated), "cost estimated" in printed

    harness.server.name = "gpt-4o-mini"
    assert cost() == (pytest.approx(0.15), True)
    assert cost(*PRICES) == (pytest.approx(1000), False)
    harness.server.owner = "vllm"
    assert cost() == (None, False)


def estimated(printed, row="all"):
    line = next(line for line in printed.splitlines() if line.split()[:1] == [row])
    return [float(each.replace(",", "")) for each in re.findall(r"\$([\d,.]+)", line)]


def test_the_range_holds_the_real_cost_in_nine_of_ten_trials_and_the_pilot_is_reused(harness, tmp_path):
    held = 0
    for seed in range(10):
        harness.results, harness.server.script = tmp_path / str(seed), lambda body, seed=seed: varied(body, seed)
        harness.server.requests.clear()
        options = ("method=cot", "limit=150", f"seed={seed}", "cache=false", *PRICES)
        _, low, high = estimated(harness("estimate", *options), "fresh")
        assert len(harness.server.requests) == 20
        harness(*options)
        assert len(harness.server.requests) == 150
        assert high < 2.5 * low
        held += low <= sum(charges(harness)) <= high
    assert held >= 9


@pytest.mark.parametrize("spread", [0.2, 1.0])
def test_ranges_hold_over_uneven_tasks_and_long_tails(spread):
    rng, sizes = np.random.default_rng(0), {"a": 10, "b": 200, "c": 900}
    refs = [ProblemRef(f"{task}/{place}", task, place) for task, size in sizes.items() for place in range(size)]
    scales, held = np.array([{"a": 4, "b": 2, "c": 1}[ref.task] for ref in refs]), 0
    for _ in range(200):
        amounts = scales * rng.lognormal(0, spread, len(refs))
        found = total({ref.id: amount for ref, amount in zip(refs, amounts, strict=True) if ref.position < 7}, refs)
        held += found.low <= amounts.sum() <= found.high
    assert held >= 186


def test_a_sweep_counts_shared_replies_once_and_includes_controls(harness):
    harness.server.script = varied
    options = ("-m", "method=coc,coc/python", "control=[coc]", *SUMS, "limit=24", *PRICES)
    printed = harness("estimate", *options, "pilot=8", "budget.total_cost=1000")
    assert [run.parent.name for run in find_runs(harness.results)] == ["coc", "coc"]
    assert re.search(r"coc variant=python +mock +8 of 24 +0 +0 +\$0\.00", printed)
    assert "self_consistency" in printed
    assert "budget.total_cost should suffice" in printed
    _, low, high = estimated(printed)
    harness(*options)
    assert low <= sum(charges(harness)) <= high


def test_more_problems_detect_a_smaller_difference(harness):
    def smallest(limit):
        printed = harness("estimate", "method=cot", "bench.tasks=[word_sorting]", f"limit={limit}")
        assert "The cost is unknown" in printed
        return float(re.search(rf"{limit} problems can detect a difference of ([\d.]+) points", printed)[1])

    assert 12 < smallest(200) < 16 < 26 < smallest(50) < 31
    assert "whole number from 4" in harness("estimate", "pilot=x", status=2)
