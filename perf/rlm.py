"""The recursive language model at a million tokens beside a tenth of that: scripted model, real sandbox."""

import asyncio
import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

import psutil

from harness import Environment
from harness.models.scripted import ScriptedModel
from harness.sandboxes import NamespaceLauncher
from harness.solving import solve

TASKS = ("needles", "totals", "judgements")
REPEATS = 9


def _resident() -> int:
    """Of this process and the sandbox, with shared pages counted once."""
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        try:
            total += process.memory_full_info().pss
        except psutil.Error:
            continue
    return total


async def _solve_each(length: int) -> tuple[float, int]:
    fresh = import_module("harness.benchmarks.fresh").Fresh(length=length)
    method = import_module("harness.methods.rlm").RecursiveLanguageModel()
    solver_of = import_module("tests.methods.rlm.scripts").solver_of
    peak = 0

    async def solve_all() -> None:
        for task in TASKS:
            problem = fresh.problem(f"{task}/0")
            solved = await solve(method, problem, ScriptedModel(solver_of(task)), sandbox)
            assert (await fresh.grade(problem, solved.best.solution, sandbox)).status == "correct"

    async with NamespaceLauncher().open(Environment()) as sandbox:
        watched = asyncio.create_task(solve_all())  # this pass warms up too; watching would slow the timed ones
        while not (await asyncio.wait([watched], timeout=0.005))[0]:
            peak = max(peak, _resident())
        watched.result()
        seconds = []
        for _ in range(REPEATS):
            began = time.perf_counter()
            await solve_all()
            seconds.append(time.perf_counter() - began)
        return statistics.median(seconds), peak


def _measure(length: int) -> tuple[float, int]:
    return asyncio.run(_solve_each(length))


def main() -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        small, large = pool.map(_measure, (100_000, 1_000_000))
    for name, (seconds, peak) in (("100,000", small), ("1,000,000", large)):
        print(f"{name} tokens: {seconds:.2f} s for the three tasks, peak {peak / 2**20:.0f} MiB")
    print(f"ten times the input: {large[1] / small[1]:.1f}x the memory, {large[0] / small[0]:.1f}x the time")


if __name__ == "__main__":
    main()
