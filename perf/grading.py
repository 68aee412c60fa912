"""Grading speed: HumanEval beside the `human-eval` package, and DS-1000 beside a new interpreter per problem.

Both sides grade the reference solutions on the same cores. Our times include starting the sandbox and
importing the libraries. Needs `pip install human-eval`, and `unshare` to confine that package.
"""

import asyncio
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.ds1000 import Ds1000
from benchmarks.humaneval import HumanEval
from harness import Benchmark, Guest, Limits, Sandbox, Solution
from harness.sandboxes import NamespaceLauncher

ROUNDS = 3
# A quarter of the benchmark; shuffled, since a run interleaves the libraries.
DS1000_SAMPLE = random.Random(0).sample([str(number) for number in range(0, 1000, 4)], 250)

CONFINE = ("unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc")
HUMAN_EVAL_PEER = """
import sys, time
from human_eval.evaluation import evaluate_functional_correctness
start = time.perf_counter()
scores = evaluate_functional_correctness(sys.argv[1], k=[1], problem_file=sys.argv[2])
print(time.perf_counter() - start, scores["pass@1"])
"""
NEW_INTERPRETER = """
import subprocess, sys
def run(host, source):
    return subprocess.run([sys.executable, "-"], input=source.encode(), capture_output=True).returncode == 0
"""


async def time_ours(benchmark: Benchmark, ids: Sequence[str]) -> tuple[float, list[bool]]:
    async def passes(problem_id: str, sandbox: Sandbox) -> bool:
        solution = Solution(benchmark.reference(problem_id) or "")
        return (await benchmark.grade(benchmark.problem(problem_id), solution, sandbox)).status == "correct"

    start = time.perf_counter()
    async with NamespaceLauncher().open(benchmark.environment) as sandbox:
        passed = await asyncio.gather(*(passes(problem_id, sandbox) for problem_id in ids))
        return time.perf_counter() - start, passed


def time_human_eval_package(benchmark: HumanEval) -> tuple[float, float]:
    """Its time, without its own imports, and its pass rate."""
    with tempfile.TemporaryDirectory() as folder:
        samples, problems = Path(folder, "samples.jsonl"), Path(folder, "problems.jsonl")
        rows = benchmark._rows.values()
        problems.write_text("".join(json.dumps(row) + "\n" for row in rows))
        samples.write_text("".join(json.dumps({**row, "completion": row["canonical_solution"]}) + "\n" for row in rows))
        command = [*CONFINE, sys.executable, "-c", HUMAN_EVAL_PEER, str(samples), str(problems)]
        printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    seconds, pass_rate = printed.split()[-2:]
    return float(seconds), float(pass_rate)


async def time_new_interpreters(benchmark: Ds1000, ids: Sequence[str]) -> tuple[float, list[bool]]:
    """They start inside the sandbox, which has the libraries; its own start is not counted."""

    async def passes(problem_id: str, sandbox: Sandbox) -> bool:
        source = (
            f"{benchmark._rows[problem_id]['code_context']}\nsolution = {benchmark.reference(problem_id)!r}\n"
            "test_execution(solution)\nif 'test_string' in globals(): test_string(solution)\n"
        )
        async with sandbox.session(Guest((("peer", NEW_INTERPRETER),)), limits=Limits(120, 8192)) as session:
            return (await session.call("run", source)).value is True

    async with NamespaceLauncher().open(benchmark.environment) as sandbox:
        start = time.perf_counter()
        passed = await asyncio.gather(*(passes(problem_id, sandbox) for problem_id in ids))
        return time.perf_counter() - start, passed


async def compare_humaneval(data_dir: Path | None) -> float:
    benchmark = HumanEval(data_dir)
    ids = benchmark.load().tasks["humaneval"]
    ours, theirs = [], []
    for _ in range(ROUNDS):
        seconds, passed = await time_ours(benchmark, ids)
        peer_seconds, pass_rate = time_human_eval_package(benchmark)
        assert all(passed) and pass_rate == 1, "the two graders disagree"
        ours.append(seconds)
        theirs.append(peer_seconds)
    seconds, peer_seconds = statistics.median(ours), statistics.median(theirs)
    print(f"HumanEval, {len(ids)} problems, median of {ROUNDS}: {seconds:.2f} s; human-eval {peer_seconds:.2f} s")
    return peer_seconds / seconds


async def compare_ds1000(data_dir: Path | None) -> float:
    benchmark = Ds1000(data_dir)
    benchmark.load()
    peer_seconds, peer_passed = await time_new_interpreters(benchmark, DS1000_SAMPLE)
    seconds, passed = await time_ours(benchmark, DS1000_SAMPLE)
    assert passed == peer_passed, "the two graders disagree"
    print(
        f"DS-1000, {len(passed)} problems, {sum(passed)} pass: {seconds:.1f} s; new interpreters {peer_seconds:.1f} s"
    )
    return peer_seconds / seconds


async def main() -> None:
    data_dir = Path(given) if (given := os.environ.get("HARNESS_DATA")) else None
    humaneval, ds1000 = await compare_humaneval(data_dir), await compare_ds1000(data_dir)
    print(f"HumanEval {humaneval:.2f}x, DS-1000 {ds1000:.2f}x")


if __name__ == "__main__":
    asyncio.run(main())
