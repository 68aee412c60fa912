"""The project's own gate: real-model runs of cot, pot and coc, replayed."""

from pathlib import Path

import pytest

from harness import Guest
from harness.cli.main import main
from harness.methods.coc import interpreter
from harness.records.reader import find_runs

RUNS = {run.parent.name: run for run in find_runs(Path(__file__).parents[1] / "fixtures" / "replay")}


@pytest.fixture
def replay(tmp_path):
    return lambda method: main(["check", f"baseline={RUNS[method]}", "replay=true", f"results_dir={tmp_path}"])


@pytest.mark.parametrize("method", ["cot", "pot", "coc"])
def test_the_recorded_runs_replay_to_the_same_verdicts(replay, method):
    assert replay(method) == 0


@pytest.mark.parametrize(
    ("working", "broken"),
    [
        ('str(namespace["answer"])', 'str(namespace["answer"])[::-1]'),
        ("assign(frame, name, value,", "assign(frame, name, 0,"),
    ],
    ids=["its answer", "its simulated steps"],
)
def test_a_broken_interpreter_fails_the_gate(replay, monkeypatch, working, broken):
    guest = Guest(tuple((name, source.replace(working, broken)) for name, source in interpreter.GUEST.modules))
    assert guest != interpreter.GUEST
    monkeypatch.setattr(interpreter, "GUEST", guest)
    assert replay("coc") == 1


@pytest.mark.parametrize("verdict", [True, False])
def test_a_broken_grader_fails_the_gate(replay, monkeypatch, verdict):
    monkeypatch.setattr("harness.replies.answers.same_answer", lambda *_: verdict)
    assert replay("pot") == 1
