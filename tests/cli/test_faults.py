import json
import random
import shlex
import subprocess
import sys
import time

import psutil
import pytest

from harness.records.reader import read_calls
from harness.records.writer import RunFolder
from tests.cli.driving import ROOT

PROGRAMS = ("method=pot", "bench=fresh", "bench.tasks=[arithmetic]", "cache=false")


@pytest.fixture(autouse=True)
def writes_programs(harness):
    harness.server.script = lambda body: "```python\nans = 1\n```"


def assert_each_id_once(harness, count):
    rows = [json.loads(line) for line in (harness.folder / "samples.jsonl").read_text().splitlines()]
    assert len(rows) == len({row["id"] for row in rows}) == count
    assert {row["answer"] for row in rows} == {"1"}
    calls = [call.try_id for call in read_calls(harness.folder) if call.type == "model"]
    assert len(calls) == len(set(calls))
    assert {row["try_id"] for row in rows} <= set(calls)
    assert sorted(path.name for path in harness.folder.iterdir()) == ["calls.jsonl", "run.json", "samples.jsonl"]


def containers():
    import docker

    try:
        return {container.id for container in docker.from_env().containers.list(all=True, ignore_removed=True)}
    except docker.errors.DockerException:
        return set()


@pytest.mark.parametrize("kills", [2, pytest.param(50, marks=pytest.mark.slow)])
def test_kills_at_random_moments_lose_nothing_and_leave_nothing(harness, kills):
    command = (*PROGRAMS, f"limit={12 * kills}", "bench.count=1000", "concurrency=4")
    moments, started, finished, before = random.Random(0), [], {}, containers()
    harness.server.latency = 0.1
    for _ in range(kills):
        with harness.start(*command) as process:
            # Some die while starting up, and most in mid-run.
            if moments.random() < 0.75:
                harness.wait_for(len(finished) + 1, process)
                time.sleep(moments.uniform(0, 0.15))
            else:
                time.sleep(moments.uniform(0.3, 1.5))
            started += psutil.Process(process.pid).children(recursive=True)
            process.kill()
        now = {sample.id: sample for sample in harness.samples}
        assert finished.items() <= now.items()
        finished = now
    harness.server.latency = 0
    harness(*command)
    assert finished.items() <= {sample.id: sample for sample in harness.samples}.items()
    assert_each_id_once(harness, 12 * kills)
    assert not [left for left in psutil.wait_procs(started, timeout=10)[1] if left.status() != psutil.STATUS_ZOMBIE]
    assert containers() <= before


def test_the_same_command_twice_at_once_does_the_work_once(harness):
    harness.server.latency = 0.1
    processes = [harness.start(*PROGRAMS, "limit=16", "concurrency=2") for _ in range(2)]
    printed = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], printed
    assert len(harness.server.requests) == 16
    assert_each_id_once(harness, 16)


def test_a_compaction_that_was_killed_duplicates_nothing(harness, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("harness.records.writer.shutil.rmtree", lambda *_, **__: None)
        harness(*PROGRAMS, "limit=3", "sandbox=namespace")
    assert list(harness.folder.glob("parts/*"))
    RunFolder(harness.folder).compact()
    assert_each_id_once(harness, 3)


def test_a_disk_that_really_fills_up_loses_no_sample(harness, tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    harness.server.script = lambda body: "So the answer is 1."
    command = ("method=cot", "bench.tasks=[arithmetic]", "cache=false", "limit=60", "concurrency=2")
    small, results = tmp_path / "small", harness.results
    small.mkdir()
    run = shlex.join([sys.executable, "-m", "harness", *harness.options(*command, f"results_dir={small}")])
    script = f"mount -t tmpfs -o size=96k none {small} && {run}; status=$?; cp -r {small} {results}; exit $status"
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (3, False), done.stderr
    assert "The disk is full" in done.stderr
    stored = harness.samples
    assert 0 < len(stored) < 60
    harness(*command)
    assert all(sample in harness.samples for sample in stored)
    assert_each_id_once(harness, 60)
