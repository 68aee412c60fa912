from types import SimpleNamespace

import numpy as np
import pytest

from harness.claims.measured import Measured, Spending
from harness.claims.statements import Claim, Pairing, Stated, Statement
from harness.claims.verdicts import judge
from harness.records.statistics import compare, problems_needed


def result(method, scores=(), spending=(), budget=None):
    labels = {"bench": "b", "method": method}
    config = {"budget": {"tokens": budget}}
    run = SimpleNamespace(label=labels.get, opened=0, protocol="visible", tasks={"t": 1000}, config=config)
    return Measured(run, "b", "m", method, {("t", str(n)): s for n, s in enumerate(scores)}, {"t": 1}, spending)


def finding(gains, losses, ties, published=None, others=0):
    first, second = [1] * gains + [0] * (losses + ties), [0] * gains + [1] * losses + [0] * ties
    claims = [Stated(Claim("a", "b", published=published), (Pairing("b", "a", "b"),))]
    claims += [Stated(Claim("a", f"other {number}")) for number in range(others)]
    bystanders = [result(name, second) for name in "cdefghi"]
    (found,) = judge(Statement("s", tuple(claims)), [result("a", first), result("b", second), *bystanders])
    return found


def test_the_adjustment_covers_the_stated_claims_and_no_other_pair():
    assert (finding(7, 0, 50).verdict, finding(7, 0, 50).adjusted_p) == ("supports", 2 / 2**7)
    assert finding(0, 7, 50, others=2).verdict == "contradicts"
    assert finding(7, 0, 50, others=3).verdict == "cannot tell"


def test_a_supported_claim_can_still_be_smaller_than_published():
    assert finding(30, 5, 465, published=(84, 72)).remarks == ["rules out a gain as large as the published one"]
    assert finding(30, 5, 465, published=5).remarks == []


@pytest.mark.parametrize(
    ("counts", "published", "effect"),
    [((4, 2, 14), 8.5, 0.085), ((22, 18, 360), 8.5, 0.01), ((4, 2, 14), None, 0.1), ((0, 0, 20), None, None)],
)
def test_cannot_tell_names_more_problems_than_were_run(counts, published, effect):
    found = finding(*counts, published=published)
    count, sought = found.needed
    assert count > sum(counts)
    assert sought == pytest.approx(effect or found.paired.difference.high)
    assert ("there are only 1,000" in found.remarks[-1]) == (count > 1000)


@pytest.mark.parametrize(("flips", "effect", "alpha"), [(0.3, 0.1, 0.05), (0.2, 0.15, 0.01), (0.5, 0.4, 0.005)])
def test_so_many_problems_do_tell_about_four_times_in_five(flips, effect, alpha):
    pilot = {("t", str(n)): float(n < 1000 * flips) for n in range(1000)}
    count = problems_needed(pilot, {"t": 1}, effect, alpha)
    chances = [(flips + effect) / 2, (flips - effect) / 2, 1 - flips]
    trials = np.random.default_rng(0).choice([1.0, -1.0, 0.0], (200, count), p=chances)
    told = [compare({("t", str(n)): change for n, change in enumerate(each)}, {"t": 1}).p < alpha for each in trials]
    assert 0.74 < np.mean(told) < 0.93


def test_the_allowance_is_what_a_search_takes_when_no_test_ends_it():
    solved, failed = Spending(100, True), Spending(9000, False)
    assert result("a", spending=(solved, solved, failed, Spending(7000, False))).allowance == 8000
    assert result("a", spending=(solved, Spending(300, True))).allowance == 300
    assert result("a", spending=(solved, failed), budget=20_000).allowance == 20_000
    assert result("a", spending=(solved, Spending(None, False))).allowance is None
