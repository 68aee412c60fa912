"""`harness.run`."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass

import pytest

from harness import Attempt, Catalog, Environment, Message, Problem, Request, Solution, UsageError, Verdict, run
from harness.records.reader import find_runs
from tests.cli.driving import ROOT, headline, write_rows

CELL = """
from harness import *
WORDS = {words!r}
class Asking:
    version, kinds, needs, files, executes = 1, frozenset(["question"]), frozenset(), (), False
    async def solve(self, problem, context):
        reply = await context.generate(Request((Message("user", WORDS + problem.statement),), 50))
        yield Attempt(Solution(reply.text))
print(run({options!r}, method=Asking(), limit=3, cache=False).folders[0])
"""


@dataclass(frozen=True)
class AskPolitely:
    word: str = "Please"

    version, kinds, needs, files, executes = 1, frozenset({"question"}), frozenset(), (), False

    async def solve(self, problem, context):
        reply = await context.generate(Request((Message("user", f"{self.word}: {problem.statement}"),), 50))
        yield Attempt(Solution(reply.text))


class Echoes:
    grader_version, environment = "1", Environment()

    def load(self):
        return Catalog({"echo": ["<b>", "two"]}, "question", "1")

    def problem(self, problem_id):
        return Problem(problem_id, "echo", "question", f"Say {problem_id}")

    def reference(self, problem_id):
        return problem_id

    async def grade(self, problem, solution, sandbox):
        return Verdict("correct" if problem.id in solution.text else "wrong")


@pytest.fixture
def served(harness):
    model = {"model.url": harness.server.url, "model.name": "mock"}
    return {"model": "server", "results_dir": str(harness.results)} | model


async def test_inside_an_event_loop_it_makes_the_commands_own_run(harness, served):
    assert asyncio.get_running_loop()
    claims = [{"method": "cot", "beats": "pot"}]
    results = run(
        served, "limit=8", method=["cot", "pot"], bench="fresh", claims=claims, **{"bench.tasks": ["word_sorting"]}
    )
    assert results.complete
    assert results.table["method"].tolist() == ["cot", "pot"]
    assert results.samples.groupby("method")["correct"].mean().tolist() == results.table["accuracy"].tolist()
    assert results.claims["claim"].tolist() == ["cot beats pot"]
    assert "<table" in results._repr_html_()
    assert "accuracy" in repr(results)
    asked = len(harness.server.requests)
    printed = harness("method=cot", "bench.tasks=[word_sorting]", "limit=8", "cache=false")
    assert headline(printed) == (100 * results.table["accuracy"][0], 8)
    assert len(harness.server.requests) == asked


def test_objects_are_swept_beside_presets_and_labelled_by_their_options(harness, served):
    harness.server.script = lambda body: "two"
    results = run(served, method=["direct", AskPolitely(), AskPolitely("<Kindly>")], bench=Echoes())
    assert results.table["method"].tolist() == ["direct", "ask_politely", "ask_politely word=<Kindly>"]
    assert results.table[["bench", "accuracy"]].drop_duplicates().to_numpy().tolist() == [["echoes", 0.5]]
    assert "<Kindly>" not in results._repr_html_()
    assert run(served, method=AskPolitely(), bench=Echoes(), cache=False).folders == results.folders[1:2]
    assert len(harness.server.requests) == 6
    assert "ask_politely" in harness("show")


def test_an_edit_to_a_cell_starts_a_new_run_and_a_restart_does_not(harness, served):
    def folder(words):
        code = CELL.format(words=words, options=served)
        return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)

    assert folder("Well? ") == folder("Well? ") != folder("Now! ")
    assert len(harness.server.requests) == 6


def test_an_edited_file_is_read_again(harness, served, tmp_path):
    harness.server.script = lambda body: "4"
    for answer, accuracy in (("5", 0), ("4", 1)):
        path = write_rows(tmp_path / "q.jsonl", [{"question": "2 + 2?", "answer": answer}])
        assert run(served, {"bench.path": path}, method="direct", bench="file").table["accuracy"].tolist() == [accuracy]


def test_a_cap_gives_partial_results(served):
    results = run(served, method="cot", limit=50, budget={"total_tokens": 3000})
    assert results.capped
    assert not results.complete
    assert "PARTIAL" in repr(results)
    assert len(results.samples) == results.table["problems"][0] < 50


async def test_an_interrupt_stops_the_work_and_keeps_what_is_done(harness, served):
    harness.server.latency = 0.05
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    script = harness.server.script
    harness.server.script = lambda body: (
        (len(harness.server.requests) == 5 and os.kill(os.getpid(), signal.SIGINT)) or script(body)
    )
    threads = threading.active_count()
    try:
        with pytest.raises(KeyboardInterrupt):
            run(served, method="cot", limit=200, concurrency=1, stop_early=False)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert 4 <= len(harness.samples) <= len(harness.server.requests) < 20
    assert threading.active_count() <= threads + 1


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"method": "cto"}, "Unknown method"),
        ({"limt": 3}, "Unknown option limt"),
        ({"method": AskPolitely}, r"write AskPolitely\(\)"),
        ({"method": object()}, "lacks version, kinds"),
        ({"method": AskPolitely(), "method.word": "x"}, "holds its own options"),
        ({"method": AskPolitely(), "launcher": "local"}, "no other process"),
        ({"limit": object()}, "takes a text, a number"),
    ],
)
def test_bad_input_raises(harness, served, options, said):
    with pytest.raises(UsageError, match=said):
        run(served, **options)
    assert not find_runs(harness.results)
