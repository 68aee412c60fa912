"""Faults of the sandbox, of the harness and of the machine."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from harness import Environment, InfrastructureError, Limits
from harness.sandboxes import DockerLauncher, pool, worker
from tests.sandboxes.programs import GUEST, eventually, is_alive, lineage, marked, new_mark, run, value

SLEEP = "subprocess.run(['sleep', given[0]])"
PATIENT = Limits(seconds=600)
HARNESS = f"""
import asyncio, sys
from harness import Environment, Limits, sandboxes
from tests.sandboxes.programs import run
async def main():
    async with getattr(sandboxes, sys.argv[1])().open(Environment()) as sandbox:
        await run(sandbox, {SLEEP!r}, sys.argv[2], limits=Limits(seconds=600))
asyncio.run(main())
"""


def warm_parent(mark):
    return [each for each in lineage(mark) if "worker.namespaces" not in each.cmdline()][-1]


@pytest.mark.parametrize("victim", ["warm parent", "supervisor"])
async def test_a_dead_worker_is_a_fault_and_is_replaced(box, victim):
    mark = new_mark()
    call = asyncio.create_task(run(box, SLEEP, mark, limits=PATIENT))
    await eventually(lambda: marked(mark))
    parent = warm_parent(mark)
    (parent if victim == "warm parent" else min(parent.children(), key=lambda child: child.create_time())).kill()
    with pytest.raises(InfrastructureError, match="worker died"):
        await call
    assert await value(box, "result = 1") == 1
    await eventually(lambda: not marked(mark))


@pytest.mark.parametrize("launcher", ["namespace"], indirect=True, scope="package")
async def test_a_frozen_worker_is_a_fault(box, monkeypatch):
    mark = new_mark()
    call = asyncio.create_task(run(box, SLEEP, mark, limits=PATIENT))
    await eventually(lambda: marked(mark))
    monkeypatch.setattr(worker, "SILENT_SECONDS", 2)
    monkeypatch.setattr("harness.sandboxes.process.EXIT_SECONDS", 0.1)
    min(warm_parent(mark).children(), key=lambda child: child.create_time()).suspend()
    with pytest.raises(InfrastructureError, match="stopped answering"):
        await call
    await eventually(lambda: not marked(mark))


async def test_a_preload_that_fails_is_a_fault_with_its_cause(box):
    with pytest.raises(InfrastructureError, match="No module named 'absent'"):
        await run(box, "", preload=("absent",))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["interrupted", "killed"])
async def test_nothing_outlives_the_harness(launcher, ending, tmp_path, monkeypatch):
    mark = new_mark()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    harness = subprocess.Popen(
        [sys.executable, "-c", HARNESS, launcher.__name__, mark],
        cwd=Path(__file__).parents[2],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        await eventually(lambda: marked(mark), seconds=300)
        family = [warm_parent(mark), *warm_parent(mark).children(recursive=True)]
    finally:
        harness.send_signal(ending)
        await asyncio.to_thread(harness.wait)
    await eventually(lambda: not any(map(is_alive, family)))
    if launcher is DockerLauncher:
        await eventually(lambda: not containers_of(harness.pid))
    elif ending == signal.SIGKILL:
        assert list(tmp_path.iterdir())
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
        async with launcher().open(Environment()):
            pass
    assert not list(tmp_path.iterdir())


def owner_label(process):
    from harness.sandboxes.containers import OWNER_LABEL
    from harness.sandboxes.owners import this_owner

    return OWNER_LABEL, f"{this_owner().partition('.')[0]}.{process}"


def containers_of(process):
    import docker

    return docker.from_env().api.containers(all=True, filters={"label": "=".join(owner_label(process))})


@pytest.mark.parametrize("launcher", ["docker"], indirect=True, scope="package")
async def test_the_next_run_removes_leftovers_and_spares_live_runs(launcher, box):
    import docker

    (gone := subprocess.Popen(["true"])).wait()
    labels = dict([owner_label(gone.pid)])
    async with box.session(GUEST) as session:
        await session.call("run", "kept = 1")
        docker.from_env().containers.create(launcher().base_image, "true", labels=labels, network_mode="none")
        async with launcher().open(Environment()):
            assert not containers_of(gone.pid)
        assert (await session.call("run", "result = kept")).value == 1


@pytest.mark.parametrize("launcher", ["docker"], indirect=True, scope="package")
async def test_losing_the_engine_is_a_fault_until_it_is_back(launcher, tmp_path, monkeypatch):
    engine, writers = os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://"), []

    async def copy(reader, writer):
        writers.append(writer)
        with suppress(ConnectionError), closing(writer):
            while data := await reader.read(1 << 16):
                writer.write(data)

    async def relay(reader, writer):
        engine_reader, engine_writer = await asyncio.open_unix_connection(engine)
        await asyncio.gather(copy(reader, engine_writer), copy(engine_reader, writer))

    server = await asyncio.start_unix_server(relay, tmp_path / "socket")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/socket")
    async with launcher().open(Environment()) as sandbox:
        mark = new_mark()
        call = asyncio.create_task(run(sandbox, SLEEP, mark, limits=PATIENT))
        await eventually(lambda: marked(mark))
        for each in (server, *writers):
            each.close()
        with pytest.raises(InfrastructureError, match="worker died"):
            await call
        with pytest.raises(InfrastructureError, match="Docker failed"):
            await run(sandbox, "")
        server = await asyncio.start_unix_server(relay, tmp_path / "socket")
        assert await value(sandbox, "result = 1") == 1
    for each in (server, *writers):
        each.close()
    await eventually(lambda: not marked(mark))


@pytest.mark.parametrize("launcher", ["namespace"], indirect=True, scope="package")
async def test_verdicts_do_not_depend_on_load(launcher):
    source = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\nwhile time.process_time() < 0.2: pass"
    async with launcher(concurrency=16).open(Environment()) as sandbox:
        outcomes = await asyncio.gather(*(run(sandbox, source, limits=Limits(seconds=0.4)) for _ in range(16)))
    assert {outcome.status for outcome in outcomes} == {"returned"}
    assert max(outcome.seconds for outcome in outcomes) > 0.4


async def test_nested_sessions_can_outnumber_a_worker(box):
    async def descend(depth):
        source = "open('file', 'w').close(); result = given[0] and 1 + host('descend', given[0] - 1)"
        return await value(box, source, depth, callbacks={"descend": descend})

    depth = 12 if box.name == "apptainer" else 110  # its workers hold one session each
    assert await descend(depth) == depth


@pytest.mark.parametrize("launcher", ["namespace"], indirect=True, scope="package")
async def test_warm_parents_are_bounded_in_number(launcher, monkeypatch):
    monkeypatch.setattr(pool, "MAX_WORKERS", 2)
    parents = []

    async def note(mark):
        await eventually(lambda: marked(mark))
        parents.append(warm_parent(mark))

    source = "result = given[1] in sys.modules; subprocess.Popen(['sleep', given[0]]); host('note', given[0])"
    async with launcher().open(Environment()) as sandbox:
        for name in ("csv", "wave", "csv", "shlex"):
            assert await value(sandbox, source, new_mark(), name, preload=(name,), callbacks={"note": note})
        await eventually(lambda: [is_alive(parent) for parent in parents] == [True, False, True, True])
