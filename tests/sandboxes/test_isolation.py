"""What the confining sandboxes keep from a program."""

import os
import socket
import sys
import textwrap
from pathlib import Path

import pytest

from harness import Limits
from tests.sandboxes.programs import GUEST, eventually, marked, new_mark, run, value

pytestmark = pytest.mark.parametrize("launcher", ["docker", "namespace", "apptainer"], indirect=True, scope="package")


async def test_there_is_no_network(box):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        outcome = await run(box, "import socket; socket.create_connection(given)", *listener.getsockname())
        assert outcome.status == "raised"
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert await value(box, "result = open('/proc/net/route').readlines()[1:]") == []


async def test_host_files_and_variables_are_out_of_sight(box, tmp_path):
    (private := tmp_path / "private").touch()
    paths = [private, Path(__file__), Path(pytest.__file__), *Path(sys.base_prefix).glob("lib/*/site-packages/pip")]
    assert await value(box, "result = [path for path in given if os.path.exists(path)]", *map(str, paths)) == []
    assert await value(box, "result = [name for name in os.environ if name.startswith(('PYTEST', 'HARNESS'))]") == []


async def test_only_the_working_folder_is_writable(box):
    source = """
        points = {line.split()[4] for line in open("/proc/self/mountinfo")} | {"/var/tmp", "/dev/shm", "/tmp"}
        result = sorted({os.path.realpath(p) for p in points if os.path.isdir(p) and os.access(p, os.W_OK)})
        result.remove(os.getcwd())
    """
    assert await value(box, source) == []


async def test_a_program_has_no_privileges(box):
    status = await value(box, "result = dict(line.split(':\\t', 1) for line in open('/proc/self/status'))")
    assert [int(status[name], 16) for name in ("CapEff", "CapPrm", "NoNewPrivs", "Seccomp")] == [0, 0, 1, 2]
    assert "0" not in status["Uid"].split()


async def test_open_sessions_cannot_reach_each_other(box):
    source = """
        def allowed(action, *arguments):
            try:
                action(*arguments)
            except OSError:
                return False
            return True
        process, folder = given
        others = {process, *(int(name) for name in os.listdir("/proc") if name.isdigit())} - {os.getpid()}
        result = [path for path in (folder + "/a", "/tmp/b", "/dev/shm/c") if allowed(open, path)]
        result += [other for other in others if allowed(open, f"/proc/{other}/mem", "rb")]
        result += [other for other in others if allowed(os.listdir, f"/proc/{other}/cwd")]
        for other in others:
            allowed(os.kill, other, signal.SIGKILL)
    """
    async with box.session(GUEST) as neighbour:
        setup = "for path in ('a', '/tmp/b', '/dev/shm/c'): open(path, 'w').close()\nresult = os.getpid(), os.getcwd()"
        assert await value(box, source, *(await neighbour.call("run", setup)).value) == []
        assert (await neighbour.call("run", "result = sorted(os.listdir())")).value == ["a", "b", "c"]


async def test_a_session_does_not_inherit_the_data_of_another(box):
    source = """
        import re
        result = False
        with open("/proc/self/mem", "rb", 0) as memory:
            for line in open("/proc/self/maps").readlines():
                start, end = (int(address, 16) for address in line.split()[0].split("-"))
                if line.split()[1].startswith("rw"):
                    memory.seek(start)
                    result |= bool(re.search(b"expected-[0-9]{6}", memory.read(end - start)))
    """
    assert await value(box, source, "expected-314159")
    assert not await value(box, source)


async def test_shared_kernel_objects_cannot_be_made(box):
    source = "import ctypes; c = ctypes.CDLL(None); result = [c.shmget(0, 4096, 0o1600), c.msgget(0, 0o1600)]"
    assert await value(box, source) == [-1, -1]


async def test_forking_is_bounded_for_each_session(box):
    source = """
        result = 0
        try:
            while result < 200:
                os.posix_spawnp("sleep", ["sleep", given[0]], {}, setsid=True)
                result += 1
        except BlockingIOError:
            pass
    """
    mark = new_mark()
    async with box.session(GUEST) as session:
        outcome = await session.call("run", textwrap.dedent(source), mark)
        if box.name == "apptainer" and os.geteuid() != 0:  # the kernel cannot count the session's own
            assert (await session.call("run", "time.sleep(600)")).status == "died"
        else:
            assert 50 < outcome.value < 64
        assert await value(box, "result = subprocess.run(['true']).returncode") == 0
    await eventually(lambda: not marked(mark))


async def test_a_full_folder_costs_only_its_session(box):
    fill = "for n in range(9):\n with open(f'/tmp/{n}', 'wb') as file: os.posix_fallocate(file.fileno(), 0, 100 << 20)"
    fill += "\ntime.sleep(600)"  # for where the limit is sampled
    async with box.session(GUEST) as session:
        assert "No space left" in (await session.call("run", fill)).error
        assert await value(box, "result = open('/tmp/mine', 'wb').write(bytes(60 << 20))") == 60 << 20
    assert "File too large" in (await run(box, "open('big', 'wb').truncate(1 << 30)")).error


async def test_files_are_bounded_in_number(box):
    source = "for n in range(17_000): os.close(os.open(str(n), os.O_CREAT))\ntime.sleep(600)"
    assert "No space left" in (await run(box, source)).error
    assert await value(box, "result = os.listdir()") == []


async def test_locked_folders_are_not_left_for_the_next_session(box):
    await value(box, "os.mkdir('a', 0o300); os.mkdir('a/b', 0); subprocess.run(['chmod', '0', '.'])")
    assert await value(box, "open('c', 'w').close(); result = os.listdir()") == ["c"]


async def test_a_program_cannot_gain_privileges_by_unsharing(box):
    source = """
        import ctypes
        clone = {"x86_64": 56, "aarch64": 220}[os.uname().machine]
        result = ctypes.CDLL(None).syscall(clone, 0x10000000 | signal.SIGCHLD, None, None, None, None)
    """
    assert await value(box, source) == -1


async def test_a_program_that_forks_without_end_is_stopped(box):
    source = "while True:\n try: os.fork()\n except OSError: pass"
    assert (await run(box, source, limits=Limits(seconds=0.3))).status in ("timeout", "died")
    assert await value(box, "result = 1") == 1
