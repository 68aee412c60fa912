"""Grading recorded outputs and reference solutions, for the tests of the code benchmarks."""

import asyncio
import gzip
import json

from harness import Solution


def read_rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def loaded(benchmark):
    """The benchmark, ready to grade, and its ids."""
    return benchmark, [problem_id for ids in benchmark.load().tasks.values() for problem_id in ids]


async def grade_all(benchmark, outputs, sandbox):
    """A verdict for each pair of id and reply."""
    return await asyncio.gather(
        *(benchmark.grade(benchmark.problem(str(name)), Solution(reply or ""), sandbox) for name, reply in outputs)
    )


async def passing_ids(benchmark, outputs, sandbox):
    verdicts = await grade_all(benchmark, outputs.items(), sandbox)
    return {str(name) for name, verdict in zip(outputs, verdicts, strict=True) if verdict.status == "correct"}


async def failing_references(benchmark, ids, sandbox):
    return set(ids) - await passing_ids(benchmark, {name: benchmark.reference(name) for name in ids}, sandbox)
