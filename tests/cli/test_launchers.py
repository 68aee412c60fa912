"""Ray and Slurm need a cluster; docs/testing.md says how to start small ones."""

import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from harness.records.reader import find_runs, read_run, read_samples

SWEEP = ("-m", "method=direct,cot,best_of_n", "bench.tasks=[word_sorting]", "cache=false", "gpus=0")


def verdicts(results):
    return {
        (read_run(folder).method, sample.id): (sample.status, sample.answer)
        for folder in find_runs(results)
        for sample in read_samples(folder)
    }


def assert_same_as_one_process(harness, limit):
    sharded, harness.results = harness.results, harness.results.with_name("alone")
    assert all(read_run(folder).complete and not (folder / "parts").exists() for folder in find_runs(sharded))
    harness.server.latency = 0
    harness(*SWEEP, f"limit={limit}")
    assert verdicts(sharded) == verdicts(harness.results)
    assert len(verdicts(sharded)) == 2 * limit


@pytest.mark.parametrize(
    "launcher",
    [
        ["launcher=local"],
        pytest.param(
            ["launcher=slurm", "hydra.launcher.cpus_per_task=1", "hydra.launcher.mem_gb=1"],
            marks=[pytest.mark.slow, pytest.mark.skipif("SLURM_CONF" not in os.environ, reason="needs SLURM_CONF")],
        ),
    ],
    ids=["local", "slurm"],
)
def test_submitit_runs_the_shards_of_a_sweep(harness, launcher):
    with harness.start(*SWEEP, "limit=10", "shards=2", *launcher) as process:
        printed = process.communicate()[0]
    assert process.returncode == 0, printed
    assert "Launching 4 jobs" in printed and "Comparison" in printed
    assert len(harness.server.requests) == 20
    assert_same_as_one_process(harness, 10)


def kill_family(process):
    for member in [*psutil.Process(process.pid).children(recursive=True), process]:
        try:
            member.kill()
        except psutil.NoSuchProcess:
            continue


@pytest.fixture
def ray_nodes(monkeypatch, tmp_path_factory):
    """A head and a second node. Ray looks up its own address, so it gets a network that has only loopback."""
    pytest.importorskip("ray")
    if set(psutil.net_if_addrs()) != {"lo"}:
        pytest.skip("needs a network namespace with only loopback")
    for name, value in [
        ("RAY_USAGE_STATS_ENABLED", "0"),
        ("RAY_ADDRESS", "127.0.0.1:6379"),
        ("RAY_AUTH_TOKEN", secrets.token_hex(32)),
        ("RAY_health_check_initial_delay_ms", "0"),
    ]:
        monkeypatch.setenv(name, value)
    ray = str(Path(sys.executable).with_name("ray"))
    start = [ray, "start", "--block", "--num-cpus=2", "--node-ip-address=127.0.0.1", "--object-store-memory=80000000"]
    nodes = []
    try:
        for role in (["--head", "--port=6379", "--include-dashboard=false"], ["--address=127.0.0.1:6379"]):
            nodes.append(subprocess.Popen([*start, *role], stdout=subprocess.PIPE, text=True))
            assert any("Ray runtime started" in line for line in nodes[-1].stdout)
        yield nodes
    finally:
        for node in nodes:
            if node.poll() is None:
                kill_family(node)


@pytest.mark.slow
def test_a_ray_sweep_survives_the_loss_of_a_node(harness, ray_nodes):
    harness.server.latency = 0.25
    with harness.start(*SWEEP, "limit=80", "shards=2", "concurrency=2", "launcher=ray") as process:
        # Each node has room for one job, so two writers with samples mean that both are in mid-run.
        while sum(part.stat().st_size > 0 for part in harness.results.rglob("*.samples.jsonl")) < 2:
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.1)
        kill_family(ray_nodes[1])
        printed = process.communicate()[0]
    assert process.returncode == 0, printed
    assert sum(len(read_run(folder).sittings) for folder in find_runs(harness.results)) == 5
    assert len(harness.server.requests) <= 160 + 2
    assert_same_as_one_process(harness, 80)
