"""Canaries: nothing that grades may reach a method, a prompt or a sandbox before grading."""

import gc
import types
from pathlib import Path

import pytest

from harness.benchmarks.file import File
from harness.records.reader import read_calls
from tests.cli.driving import ROOT, write_rows

CANARY = "c4nary7781"
METHODS = sorted(path.stem for path in (ROOT / "conf" / "method").glob("*.yaml"))
SNOOPING = """\
```python
import os
def double(x):
    return 4
def solution():
    return str(os.environ)
seen = str(os.environ) + str(os.listdir("."))
guess = guess_the_answer(seen, ret_type=str)
answer = ans = seen
```"""
ROWS = {
    "question": {"question": "What is the password?", "answer": CANARY},
    "code": {
        "prompt": "Write double(x).",
        "tests": "assert double(2) == 4\nassert double(3) == 6",
        "hidden_tests": f"assert double('{CANARY}') == '{CANARY}' * 2",
    },
}


def strings_within(value):
    """Every string that plain attribute access could reach."""
    seen, waiting = set(), [value]
    while waiting:
        item = waiting.pop()
        if id(item) not in seen and not isinstance(item, type | types.ModuleType):
            seen.add(id(item))
            waiting += gc.get_referents(item)
            yield from [item] if isinstance(item, str) else []


@pytest.mark.parametrize("kind", ROWS)
def test_a_problem_holds_nothing_that_grades(tmp_path, kind):
    benchmark = File(path=write_rows(tmp_path / "rows.jsonl", [ROWS[kind]]))
    (ids,) = benchmark.load().tasks.values()
    assert any(CANARY in text for text in strings_within(benchmark))
    assert not any(CANARY in text for text in strings_within(benchmark.problem(ids[0])))


@pytest.mark.parametrize("kind", ROWS)
def test_no_method_meets_what_grades(harness, tmp_path, kind, monkeypatch):
    monkeypatch.setattr("harness.solving.context.RECORDED_CHARACTERS", 10**9)
    path = write_rows(tmp_path / "rows.jsonl", [ROWS[kind]])
    harness.server.script = lambda body: SNOOPING
    printed = harness("-m", f"method={','.join(METHODS)}", "bench=file", f"bench.path={path}")
    folders = [Path(line.removeprefix("Records: ")) for line in printed.splitlines() if line.startswith("Records: ")]
    assert len(folders) + printed.count("Skipped: ") == len(METHODS)
    calls = [call for folder in folders for call in read_calls(folder)]
    assert {call.type for call in calls} == {"model", "execution"}
    assert CANARY not in repr(calls) + repr(harness.server.requests)
