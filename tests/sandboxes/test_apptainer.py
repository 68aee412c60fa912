"""What Apptainer needs beyond the common suites: sessions run as the worker's user, under a site's settings."""

import asyncio
import shlex
import shutil
import threading

import pytest

from harness import Environment, UsageError
from tests.sandboxes.programs import GUEST, run, value

pytestmark = pytest.mark.parametrize("launcher", ["apptainer"], indirect=True, scope="package")


@pytest.fixture
def site_wrapper(tmp_path, monkeypatch):
    """Puts a script before Apptainer on PATH, as some clusters do."""

    def install(script):
        real = shlex.quote(shutil.which("apptainer"))
        (tmp_path / "apptainer").write_text(f'#!/bin/bash\n{script}\nexec {real} "$@"\n')
        (tmp_path / "apptainer").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    return install


@pytest.mark.parametrize(
    "action",
    [
        "os.kill(worker, signal.SIGSTOP)",
        "os.kill(-1, 0)",
        "signal.pidfd_send_signal(os.open(f'/proc/{worker}', os.O_RDONLY), 0)",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, worker)",
        "import resource; resource.prlimit(worker, resource.RLIMIT_NOFILE, (0, 0))",
        "os.sched_setaffinity(worker, os.sched_getaffinity(0))",
        "os.setpriority(os.PRIO_PROCESS, worker, 19)",
        "os.listdir(f'/proc/{worker}/fd')",
        "os.chmod('/dev', 0o777); open('/dev/left', 'w')",
        "os.chmod('/etc/hostname', 0o777); open('/etc/hostname', 'w')",
    ],
)
async def test_a_program_cannot_change_its_worker(box, action):
    workers = await value(
        box, "result = [int(n) for n in os.listdir('/proc') if n.isdigit() and int(n) != os.getpid()]"
    )
    assert len(workers) == 2
    for worker in workers:
        assert (await run(box, f"worker = {worker}\n{action}")).error.startswith("PermissionError")


async def test_a_program_can_signal_its_own_children(box):
    assert await value(box, "child = subprocess.Popen(['sleep', '600']); child.kill(); result = child.wait()") == -9


async def test_the_users_other_threads_do_not_use_up_a_sessions_limit(box):
    done = threading.Event()

    async def crowd():
        for _ in range(400):
            threading.Thread(target=done.wait).start()

    try:
        source = "host('crowd'); result = subprocess.run(['true']).returncode"
        assert await value(box, source, callbacks={"crowd": crowd}) == 0
    finally:
        done.set()


async def test_queueing_sessions_take_no_container(launcher):
    async def container(sandbox):
        async with sandbox.session(GUEST) as session:
            return (await session.call("run", "result = os.readlink('/proc/self/ns/pid')")).value

    async with launcher(concurrency=2).open(Environment()) as sandbox:
        assert len(set(await asyncio.gather(*(container(sandbox) for _ in range(40))))) <= 2


async def test_the_users_apptainer_settings_do_not_open_the_container(launcher, tmp_path, monkeypatch):
    for prefix in ("APPTAINER", "SINGULARITY"):
        monkeypatch.setenv(f"{prefix}_BIND", f"{tmp_path}:/project")
        monkeypatch.setenv(f"{prefix}ENV_TOKEN", "secret")
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    source = "result = [os.path.exists('/project'), 'secret' in open('/proc/self/environ').read()]"
    async with launcher().open(Environment()) as sandbox:
        assert await value(sandbox, source) == [False, False]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ('export APPTAINER_BIND="$(dirname "$0"):/project:ro"', "it shows the host's /project"),
        ('set -- "${@/%,ro/}"', "it can write to"),
        (r"printf '\e[91mERROR  : user namespaces are disabled\n\e[0m' >&2; exit 1", "user namespaces are disabled"),
    ],
)
async def test_a_container_that_the_site_opens_or_forbids_is_refused(launcher, site_wrapper, script, cause):
    site_wrapper(script)
    with pytest.raises(UsageError, match=f"{cause}.*ask the administrator"):
        async with launcher().open(Environment()):
            pass


async def test_a_kernel_without_overlays_will_do(launcher, site_wrapper):
    site_wrapper('set -- "${@:1:2}" --underlay "${@:3}"')
    async with launcher().open(Environment()) as sandbox:
        assert await value(sandbox, "import numpy; result = os.path.exists('/usr/local')") is False


async def test_a_path_may_hold_commas_and_colons(launcher, tmp_path, monkeypatch):
    (odd := tmp_path / "a,b:c d").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(odd))
    async with launcher().open(Environment()) as sandbox:
        assert await value(sandbox, "result = 1") == 1
