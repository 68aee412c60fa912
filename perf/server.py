"""Requests a second through the whole runner, beside a bare `AsyncOpenAI` client that sends the same messages.

The mock server has a process of its own and a fixed latency. The runner also prompts, grades, records and caches.
"""

import asyncio
import json
import os
import tempfile
import time
from collections.abc import Awaitable
from contextlib import aclosing
from pathlib import Path
from typing import Any, TypeVar

from openai import AsyncOpenAI

from harness.cli.config import compose_jobs
from harness.records.reader import read_calls, read_run
from harness.runner.job import Job
from harness.runner.plan import plan
from harness.runner.resources import Resources
from harness.runner.run import run_job

from .whole import mock_server

IN_FLIGHT = 256
REQUESTS = 10 * IN_FLIGHT
LATENCY = 1.0
REPLY = "Let's think step by step. " * 30 + "So the answer is 4."

T = TypeVar("T")


def planned(url: str, folder: Path) -> Job:
    questions = folder / "questions.jsonl"
    rows = ({"question": f"What is {number} + 4? " * 40, "answer": str(number + 4)} for number in range(REQUESTS))
    questions.write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = ["method=cot", "bench=file", f"bench.path={questions}", f"results_dir={folder}"]
    model = ["model=server", f"model.url={url}", "model.name=mock", f"concurrency={IN_FLIGHT}"]
    (config,) = compose_jobs("config", options + model)
    return plan(config)


async def through_the_runner(job: Job) -> None:
    async with aclosing(Resources()) as resources:
        await run_job(job, resources)


async def bare(url: str, conversations: list[Any]) -> list[str | None]:
    slots = asyncio.Semaphore(IN_FLIGHT)
    async with AsyncOpenAI(base_url=url, api_key="none") as client:

        async def ask(messages: Any) -> str | None:
            async with slots:
                completion = await client.chat.completions.create(model="mock", messages=messages, max_tokens=1024)
            return completion.choices[0].message.content

        return await asyncio.gather(*map(ask, conversations))


async def timed(label: str, work: Awaitable[T]) -> tuple[T, float]:
    began, cpu = time.perf_counter(), time.process_time()
    result = await work
    rate = REQUESTS / (time.perf_counter() - began)
    print(f"{label}: {rate:.0f} requests/s, {(time.process_time() - cpu) / REQUESTS * 1000:.2f} ms of CPU each")
    return result, rate


async def compare(url: str, job: Job) -> float:
    await bare(url, [[{"role": "user", "content": "Load the SDK."}]])
    _, ours = await timed("runner", through_the_runner(job))
    calls = list(read_calls(job.path))
    replies, theirs = await timed("bare client", bare(url, [call.request["messages"] for call in calls]))
    assert read_run(job.path).complete and [call.result["text"] for call in calls] == replies == [REPLY] * REQUESTS
    later = REQUESTS / (REQUESTS / ours - LATENCY)
    print(f"without the first request, which goes alone to learn whether the model thinks: {later / theirs:.2f}")
    return ours / theirs


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, mock_server(LATENCY, REPLY) as url:
        os.environ.update(HARNESS_CACHE=f"{folder}/cache", OPENAI_API_KEY="none")
        print(
            f"{REQUESTS} requests, {IN_FLIGHT} in flight, {LATENCY} s each: at most {IN_FLIGHT / LATENCY:.0f} a second"
        )
        ratio = asyncio.run(compare(url, planned(url, Path(folder))))
    print(f"throughput, runner / bare client: {ratio:.2f}")


if __name__ == "__main__":
    main()
