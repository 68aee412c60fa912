"""Whole runs against the mock server, through the command line."""

import json
import os
import subprocess
import sys

import pytest

from harness import digest
from harness.cli.config import compose_jobs
from harness.records.reader import read_samples
from harness.runner.instantiate import build

from ..mock_server import RATE_LIMITED, MockServer, prompt_of

KEY = "sk-test-0123456789abcdef"
PROBLEMS = 60


@pytest.fixture
def run(tmp_path):
    questions = tmp_path / "sums.jsonl"
    rows = ({"question": f"What is twice {number}?", "answer": str(2 * number)} for number in range(PROBLEMS))
    questions.write_text("".join(json.dumps(row) + "\n" for row in rows))

    def run(server, *options, folder="runs"):
        command = [
            *(sys.executable, "-m", "harness", "method=cot", "bench=file", f"bench.path={questions}", "cache=false"),
            *("model=server", f"model.url={server.url}", "model.name=mock", f"results_dir={tmp_path / folder}"),
        ]
        ended = subprocess.run(
            [*command, *options], capture_output=True, text=True, env=os.environ | {"OPENAI_API_KEY": KEY}, check=False
        )
        written = [path for path in tmp_path.rglob("*") if path.is_file()]
        assert KEY not in ended.stdout + ended.stderr and not any(KEY.encode() in path.read_bytes() for path in written)
        runs = (path.parent for path in (tmp_path / folder).rglob("run.json"))
        return ended, {sample.id: sample.status for path in runs for sample in read_samples(path)}

    return run


def sometimes_right(body):
    number = int(prompt_of(body).rpartition("twice ")[2].partition("?")[0])
    return f"So the answer is {2 * number + (digest(number) < '8')}."


def test_verdicts_are_those_of_a_clean_run_when_a_third_of_replies_fail(run):
    with MockServer(sometimes_right, key=KEY) as server:
        _, clean = run(server, folder="clean")
        server.fault_rate = 1 / 3
        ended, faulty = run(server, folder="faulty")
    assert ended.returncode == 0 and server.faults > PROBLEMS / 4
    assert faulty == clean and len(clean) == PROBLEMS and set(clean.values()) == {"correct", "wrong"}


def test_endless_rate_limits_leave_a_run_that_resuming_finishes(run):
    with MockServer(lambda body: RATE_LIMITED if "twice 7?" in prompt_of(body) else sometimes_right(body)) as server:
        ended, statuses = run(server)
        assert ended.returncode == 3 and list(statuses.values()).count("infrastructure") == 1
        server.script = sometimes_right
        server.requests.clear()
        ended, statuses = run(server)
    assert ended.returncode == 0 and "infrastructure" not in statuses.values()
    assert len(server.requests) == 1


def test_an_empty_reply_is_no_answer(run):
    thought = {"message": {"content": None, "reasoning": "So the answer is 0."}, "finish_reason": "stop"}
    with MockServer(lambda _: {"choices": [thought]}) as server:
        ended, statuses = run(server, "limit=2")
    assert ended.returncode == 0 and set(statuses.values()) == {"no_answer"}


def test_a_wrong_key_stops_the_run_with_one_sentence(run):
    with MockServer(sometimes_right, key="another") as server:
        ended, statuses = run(server)
    assert (ended.returncode, statuses) == (2, {})
    assert "OPENAI_API_KEY" in ended.stderr and "Traceback" not in ended.stderr


@pytest.mark.parametrize(
    "options",
    [
        "model=deepseek_coder_1_3b",
        "model=deepseek_v3 model.url=http://127.0.0.1:1/v1",
        "model=llama3_8b",
        "model=qwen3_coder_30b",
        "model=vllm model.name=a/b +model.extra.quantization=fp8",
    ],
)
def test_presets_build_and_can_be_guided(options):
    (config,) = compose_jobs("config", options.split())
    model = build(config["model"], "model")
    assert "/" in model.identity["name"] and "guidance" in model.abilities
