"""Thinking is counted once, and a score that measures a limit says so first."""

import time

import pytest

from harness import FilteredError, Reply, Usage
from harness.models.server import ServerModel
from harness.records.reader import find_runs
from harness.report import load_runs
from tests.cli.driving import table, write_rows

RUN = ("method=cot", "bench.tasks=[arithmetic]")
RIGHT = Reply("So the answer is 1.", usage=Usage(100, 0, 10, reasoning=0))
CUT = Reply("First, I", "length", usage=Usage(100, 0, 1024, reasoning=0))
THOUGHT = Reply("So the answer is 1.", reasoning="Hm.", usage=Usage(100, 0, 910, reasoning=900))


@pytest.fixture
def replying(monkeypatch):
    """Answers the nth request, from 0, with a reply or an error. Gives the list of requests."""

    def with_script(script):
        requests = []

        async def generate(self, request):
            requests.append(request)
            if isinstance(reply := script(len(requests) - 1), Exception):
                raise reply
            return reply

        monkeypatch.setattr(ServerModel, "generate", generate)
        return requests

    return with_script


def test_tables_give_reasoning_tokens_and_the_share_of_calls_that_thought(harness, replying):
    closed = Reply(THOUGHT.text, usage=THOUGHT.usage, thought_ran_out=True)
    replying([THOUGHT, closed, THOUGHT, RIGHT].__getitem__)
    printed = harness(*RUN, "limit=4")
    assert ["generate", "1.00", "100", "0", "685", "675", "75%"] in map(str.split, printed.splitlines())
    assert "1 thought reached model.thinking_tokens" in printed
    (row,) = table(harness, "tokens")
    columns = ("Generated", "Reasoning", "Charged", "Calls that thought (%)", "Thoughts cut")
    assert [float(row[name]) for name in columns] == [685, 675, 785, 75, 1]
    assert load_runs(harness.results)["reasoning_tokens"].sum() == 2700


@pytest.mark.parametrize(("budget", "status"), [(1010, "wrong"), (1009, "truncated")])
def test_thinking_counts_once_against_the_budget(harness, replying, budget, status):
    requests = replying(lambda _: THOUGHT)
    harness(*RUN, "limit=1", f"budget.tokens={budget}")
    assert [(each.status, each.charged_tokens) for each in harness.samples] == [(status, 1010)]
    assert requests[0].tokens_left == budget


def test_a_reply_that_a_budget_ended_is_not_given_to_a_run_without_one(harness, replying):
    ended = Reply("", "length", "Hm", Usage(100, 0, 2000, reasoning=2000))
    requests = replying([ended, THOUGHT].__getitem__)
    harness(*RUN, "limit=1", "budget.tokens=2000")
    harness(*RUN, "limit=1")
    assert len(requests) == 2


@pytest.mark.parametrize("reasoning", ["", "Hm, so"], ids=["hidden", "shown"])
def test_a_reply_that_was_cut_before_thinking_had_an_allowance_is_asked_again(
    harness, replying, monkeypatch, reasoning
):
    unallowed = Reply("", "length", reasoning, Usage(100, 0, 1024))
    requests = replying([RIGHT, unallowed, THOUGHT].__getitem__)
    harness(*RUN, "limit=2")
    monkeypatch.setattr("harness.runner.plan.source_digest", lambda _: "upgraded")
    assert "Warning" not in harness(*RUN, "limit=2")
    assert (len(requests), len(find_runs(harness.results))) == (3, 2)


@pytest.mark.parametrize(
    ("options", "bad", "advice"),
    [
        ("method=cot", CUT, "raise method.max_tokens"),
        ("method=self_consistency method.n=1", CUT, "raise method.inner.max_tokens"),
        ("method=cot", Reply("", "length", thought_ran_out=True), "raise model.thinking_tokens"),
        ("method=cot", Reply(""), "ended without one"),
        ("method=cot", FilteredError("Filtered: violence."), "content filter"),
    ],
)
def test_over_one_in_twenty_cut_off_leads_the_terminal_and_the_report(harness, replying, options, bad, advice):
    replying(lambda n: bad if n in (0, 20) else RIGHT)
    command = (*options.split(), "bench.tasks=[arithmetic]")
    assert "Warning" not in harness(*command, "limit=20")
    assert not table(harness, "scores-that-measure-a-limit")
    lead = harness(*command, "limit=21").splitlines()[2]
    assert lead.startswith("Warning: 2 of 21 samples (10%)")
    assert advice in lead
    assert advice in table(harness, "scores-that-measure-a-limit")[0]["Of these"]


def test_the_report_opens_with_it(harness, replying):
    replying(lambda _: CUT)
    harness(*RUN, "limit=2")
    assert "raise method.max_tokens" in harness("report")
    report = harness.results / "report"
    assert (report / "tables/all.md").read_text().startswith("## Scores that measure a limit")
    page = (report / "index.html").read_text()
    assert page.index("raise method.max_tokens") < page.index("Bold beats")


def test_a_filtered_prompt_is_a_finished_sample_that_replays(harness, replying):
    requests = replying([FilteredError("Filtered: violence."), RIGHT].__getitem__)
    harness(*RUN, "limit=2")
    harness(*RUN, "limit=2")
    assert ("no_answer", "filter", "Filtered: violence.") in {
        (s.status, s.stopped_by, s.reason) for s in harness.samples
    }
    harness("check", f"baseline={harness.folder}", "replay=true")
    assert len(requests) == 2


def test_sixteen_problems_cut_off_stop_the_run_until_it_is_told_to_go_on(harness):
    harness.server.script = lambda body: "word " * 2000
    command = (*RUN, "limit=200", "concurrency=24")
    for _ in range(2):
        printed = harness(*command, status=2)
        assert "raise method.max_tokens" in printed
        assert "stop_early=false" in printed
        assert 16 <= len(harness.server.requests) < 48
    harness(*command, "stop_early=false")
    assert len(harness.samples) == 200


def test_it_is_the_first_sixteen_by_order_that_count(harness):
    harness(*RUN, "limit=1", f"results_dir={harness.results}-first", "cache=false")
    first = harness.server.requests[0]["messages"]
    respond = harness.server.respond
    harness.server.script = lambda body: "So the answer is 1." if body["messages"] == first else "word " * 2000
    harness.server.respond = lambda *sent: time.sleep(0.3 * (sent[-1].get("messages") == first)) or respond(*sent)
    harness(*RUN, "limit=40", "concurrency=20")


def test_a_budget_outputs_and_the_gate_are_never_stopped(harness, replying, tmp_path):
    replying(lambda _: RIGHT)
    harness(*RUN, "limit=20", "cache=false")
    baseline = harness.folder
    replying(lambda _: CUT)
    assert "raise budget.tokens" in harness(*RUN, "limit=20", "budget.tokens=500")
    assert "20 of the baseline's 20" in harness("check", f"baseline={baseline}", f"model.url={harness.server.url}")
    rows = [{"id": f"arithmetic/{n}", "output": "First", "finish_reason": "length"} for n in range(20)]
    harness("score", "bench=fresh", f"outputs={write_rows(tmp_path / 'o.jsonl', rows)}")
