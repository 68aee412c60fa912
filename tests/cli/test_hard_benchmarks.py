"""The newer benchmarks through the command line."""

import itertools
import re

import pytest

from harness.cli.config import compose_jobs
from harness.records.reader import find_runs, read_run
from harness.runner.plan import plan
from tests.cli.driving import table, write_rows
from tests.methods.test_like_with_like import first_request


@pytest.mark.parametrize(("bench", "limit"), [("svamp", 1024), ("math500", 4096), ("aime", 8192), ("bbeh", 8192)])
async def test_every_method_gets_the_benchmarks_limit_on_a_reply(data_dir, bench, limit):
    methods = "method=direct,cot,pot,pal,coc,scratchpad,rlm,self_consistency,tool"
    model = ["model=server", "model.url=http://127.0.0.1:9/v1", "model.name=mock"]
    for config in compose_jobs("config", ["-m", methods, f"bench={bench}", *model]):
        job = plan(config)
        request = await first_request(config["method"], job.benchmark.problem(job.problems[0].id))
        assert (request.max_tokens, "tokens" in str(job.labels)) == (limit, False)


def test_aime_gives_the_mean_of_several_samples_with_its_interval_by_year(harness, data_dir):
    answers = itertools.cycle(["70", "70", "0"])
    harness.server.script = lambda body: f"So the answer is {next(answers)}."
    printed = harness("bench=aime", "bench.tasks=[2025,2026]", "method=cot", "method.temperature=0.6", "samples=3")
    assert re.search(r"on 60 problems; the mean of each one's samples, with the 95% interval \[\d", printed)
    assert re.search(r"2025 +90 +\d+ +[\d.]+% \[[\d.]+%, [\d.]+%\]", printed)


def test_bbeh_gives_the_harmonic_mean_under_both_readings(harness, data_dir, tmp_path):
    (config,) = compose_jobs("config", ["bench=bbeh", "limit=46"])
    job = plan(config)
    rows = [
        {"id": ref.id, "output": job.benchmark.reference(ref.id).replace("The", "The" if ref.position else "So the")}
        for ref in job.problems
    ]
    rows[0]["output"] = "The answer is: 31415"
    printed = harness("score", "bench=bbeh", f"outputs={write_rows(tmp_path / 'o.jsonl', rows)}")
    ours = 23 / (22 / 101 + 1 / 51)
    assert re.search(rf"harmonic mean of tasks +{ours:.1f}% +51.0%", printed)
    measures = {row["Measure"]: float(row["Accuracy"]) for row in table(harness, "other-averages")}
    assert measures["harmonic mean of tasks"] == pytest.approx(ours, abs=1e-3)
    assert measures["harmonic mean of tasks, exact match"] == pytest.approx(51)


def test_humaneval_plus_grades_the_base_runs_programs_and_mbpp_plus_reuses_its_replies(harness, data_dir):
    harness.server.script = lambda body: "```python\ndef f():\n    return 1\n```"
    harness("-m", "method=direct", "bench=humaneval,humaneval_plus", "limit=2", "cache=false")
    assert len(harness.server.requests) == 2
    harness("method=direct", "bench=mbpp", "bench.subset=sanitized", "ids=[11,12]")
    harness("method=direct", "bench=mbpp_plus", "ids=[11,12]")
    assert len(harness.server.requests) == 4
    assert [read_run(folder).summary.n for folder in find_runs(harness.results)] == [2] * 4
