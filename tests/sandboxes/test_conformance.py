"""What every kind of sandbox does alike."""

import asyncio
import random

import numpy as np
import pytest

from harness import Environment, Guest, Limits, UsageError
from tests.sandboxes.programs import GUEST, eventually, marked, new_mark, run, value

BRIEF = Limits(seconds=0.3)


async def test_values_and_output_come_back(box):
    given = {"text": "é\ud800\n", "numbers": [1, 2.5, 10**30, None]}
    outcome = await run(box, "print('out'); os.write(2, b'err\\xff'); result = given[0]", given)
    assert (outcome.status, outcome.value, outcome.stdout, outcome.stderr) == ("returned", given, "out\n", "err\ufffd")


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("exit(0)", "SystemExit: 0"),
        ("os.kill(os.getpid(), signal.SIGINT); time.sleep(1)", "KeyboardInterrupt"),
        ("def f(): f()\nf()", "RecursionError"),
        ("result = {1}", "TypeError: Object of type set"),
        ("result = 'x' * (17 << 20)", "ValueError: a message from the sandbox may hold 16 MiB"),
        ("bytearray(3 << 30)", "MemoryError"),
    ],
)
async def test_an_exception_leaves_the_session_usable(box, source, error):
    async with box.session(GUEST) as session:
        await session.call("run", "kept = 1")
        outcome = await session.call("run", source)
        assert outcome.status == "raised"
        assert outcome.error.startswith(error)
        assert (await session.call("run", "result = kept")).value == 1


@pytest.mark.parametrize(
    ("source", "error"),
    [("os._exit(0)", "status 0"), ("os.kill(os.getpid(), 9)", "signal 9"), ("os.abort()", "signal 6")],
)
async def test_a_death_ends_the_session_and_keeps_its_output(box, source, error):
    async with box.session(GUEST) as session:
        outcome = await session.call("run", f"print('before'); {source}")
        assert (outcome.status, outcome.stdout) == ("died", "before\n")
        assert error in outcome.error
        assert (await session.call("run", "")).status == "died"


async def test_a_broken_guest_fails_in_its_own_session(box):
    async with box.session(Guest((("broken", "def ("),))) as session:
        assert (await session.call("run")).error.startswith("SyntaxError")


async def test_each_call_has_real_standard_streams(box):
    big = "12 34\n" * 1_000_000
    calls = [
        ("open(1, 'w').write(open(0).read())", "closes both", "closes both"),
        ("print(len(sys.stdin.buffer.read()))", big, f"{len(big)}\n"),
        ("sys.stdout = open(1, 'w'); print(input())", "first\nunread\n", "first\n"),
        ("print(repr(sys.stdin.read()))", "", "''\n"),
        ("subprocess.run(['cat'])", "child", "child"),
        ("open('/dev/stdout', 'w').write(open('/dev/stdin').read())", "named", "named"),
        ("import threading; threading.Timer(0.05, lambda: print(input())).start()", "late", "late\n"),
        ("import concurrent.futures as f; pool = f.ThreadPoolExecutor(); pool.submit(print, 1).result()", "", "1\n"),
    ]
    async with box.session(GUEST) as session:
        for source, stdin, printed in calls:
            outcome = await session.call("run", source, stdin=stdin)
            assert (outcome.status, outcome.stdout) == ("returned", printed), source


async def test_programs_can_use_processes_and_deep_recursion(box):
    source = """
        import multiprocessing, threading
        with multiprocessing.Pool(2) as pool:
            result = pool.map(abs, [-1, -2])
        def depth(n): return n and 1 + depth(n - 1)
        sys.setrecursionlimit(10**6); threading.stack_size(256 << 20)
        thread = threading.Thread(target=lambda: result.append(depth(100_000))); thread.start(); thread.join()
        if os.fork() == 0:
            result = "from the copy"
        else:
            os.wait()
    """
    assert await value(box, source) == [1, 2, 100_000]


async def test_execution_is_repeatable(box):
    source = """
        import random, numpy as np
        result = [random.random(), np.random.rand(), time.tzname[0], hash("a"), np.random.default_rng().random()]
        np.ones((200, 200)) @ np.ones((200, 200))
        result.append(len(os.listdir("/proc/self/task")))
    """
    late, preloaded = await value(box, source), await value(box, source, preload=("numpy.random",))
    assert late == preloaded
    assert late[:3] == [random.Random(0).random(), np.random.RandomState(0).rand(), "UTC"]
    assert late[-1] == 1


async def test_sympy_is_there_but_not_the_harness_or_its_libraries(box):
    source = "from importlib.util import find_spec; result = [name for name in given if find_spec(name)]"
    assert await value(box, source, "sympy", "mpmath", "harness", "pytest", "pydantic") == ["sympy", "mpmath"]


async def test_nothing_is_left_for_the_next_session(box):
    mark = new_mark()
    source = """
        import math; math.pi = 3
        os.makedirs("a/b"); open("a/b/c", "w").close()
        subprocess.Popen(["sleep", given[0]])
    """
    await value(box, source, mark)
    assert await value(box, "import math; result = [os.listdir(), round(math.pi, 2)]") == [[], 3.14]
    await eventually(lambda: not marked(mark))


async def test_a_timeout_kills_the_program_and_its_sleeping_child(box):
    mark = new_mark()

    async def started():
        await eventually(lambda: marked(mark))

    source = "subprocess.Popen(['sleep', given[0]]); host('started')\nwhile True: pass"
    assert (await run(box, source, mark, limits=BRIEF, callbacks={"started": started})).status == "timeout"
    await eventually(lambda: not marked(mark))


@pytest.mark.parametrize(
    "source",
    [
        "time.sleep(600)",
        "subprocess.run(['sh', '-c', 'while :; do :; done'])",
        "import re; re.match('(a+)+$', 'a' * 99 + 'b')",
        "os.closerange(0, 256); time.sleep(600)",
    ],
)
async def test_waiting_and_hidden_work_time_out_too(box, source):
    assert (await run(box, source, limits=BRIEF)).status == "timeout"


async def test_the_limit_is_for_each_call(box):
    async with box.session(GUEST, limits=Limits(seconds=0.2)) as session:
        for _ in range(4):
            outcome = await session.call(
                "run", "end = time.process_time() + 0.1\nwhile time.process_time() < end: pass"
            )
            assert outcome.status == "returned"
            assert outcome.seconds >= 0.09


async def test_a_flood_of_output_is_cut(box):
    outcome = await run(box, "while True: print('x' * 999)", limits=Limits(seconds=0.3, output_bytes=5000))
    assert (outcome.status, len(outcome.stdout), outcome.output_cut) == ("timeout", 5000, True)


async def test_memory_is_bounded_across_processes(box):
    source = "os.fork(); os.fork(); os.fork(); held = b'x' * (60 << 20); time.sleep(600)"
    outcome = await run(box, source, limits=Limits(memory_mb=100))
    assert (outcome.status, outcome.error) == ("died", "over the memory limit of 100 MB")


async def test_processes_are_bounded(box):
    source = "for _ in range(200): os.posix_spawnp('sleep', ['sleep', '600'], {})\ntime.sleep(600)"
    assert (await run(box, source)).error.startswith(("BlockingIOError", "too many processes"))


def forged(kind, payload):
    return bytes([kind, 0, 0, 0, 0]) + len(payload).to_bytes(4) + payload


@pytest.mark.parametrize(
    "junk",
    [
        b"x",
        random.Random(0).randbytes(5000),
        b"\xf7\0\0\0\0\xff\xff\xff\xff",
        forged(0xF7, b"{not json"),
        forged(0xF7, b"[" * 100_000),
        forged(0xF7, b"9" * 100_000),
        forged(0xF8, b"[]"),
        forged(0xF6, b'["unknown", []]'),
        forged(0xF6, b'["known", [1, 2]]'),
        forged(10, b'"a fault of the sandbox"'),
    ],
    ids=lambda junk: junk[:20].hex(),
)
async def test_junk_on_the_protocol_pipe_costs_only_its_session(box, junk):
    async def known(): ...

    source = "os.write(host.__self__._channel, bytes.fromhex(given[0])); time.sleep(600)"
    async with box.session(GUEST) as neighbour:
        await neighbour.call("run", "kept = 1")
        assert (await run(box, source, junk.hex(), callbacks={"known": known})).status == "died"
        assert (await neighbour.call("run", "result = kept")).value == 1


@pytest.mark.parametrize("name", ["SIGKILL", "SIGSTOP"])
async def test_signalling_the_parent_costs_only_that_session(box, name):
    async with box.session(GUEST) as neighbour:
        await neighbour.call("run", "kept = 1")
        outcome = await run(box, f"os.kill(os.getppid(), signal.{name}); time.sleep(600)", limits=BRIEF)
        assert outcome.status != "returned"
        assert (await neighbour.call("run", "result = kept")).value == 1
    assert await value(box, "result = 2") == 2


async def test_large_messages_go_in_and_larger_ones_are_refused(box):
    assert await value(box, "result = len(given[0])", "x" * (63 << 20)) == 63 << 20
    with pytest.raises(UsageError, match="limit of 64 MiB"):
        await run(box, "", "x" * (65 << 20))


async def test_callbacks_pause_the_clock(box):
    async def slow(number):
        await asyncio.sleep(0.5)
        return number + 1

    outcome = await run(box, "result = host('slow', 1)", limits=BRIEF, callbacks={"slow": slow})
    assert (outcome.status, outcome.value) == ("returned", 2)


async def test_threads_can_call_back_at_once(box):
    async def double(number):
        return 2 * number

    source = """
        from concurrent.futures import ThreadPoolExecutor
        result = list(ThreadPoolExecutor(8).map(lambda number: host("double", number), range(40)))
    """
    assert await value(box, source, callbacks={"double": double}) == list(range(0, 80, 2))


async def test_an_exception_in_a_callback_reaches_the_caller_and_not_the_program(box):
    async def fail():
        raise LookupError

    async with box.session(GUEST, callbacks={"fail": fail}) as session:
        with pytest.raises(LookupError):
            await session.call("run", "try: host('fail')\nexcept BaseException: pass")
        assert (await session.call("run", "")).status == "died"


async def test_recursion_at_full_concurrency_does_not_deadlock(box):
    everyone = asyncio.Barrier(4)  # more than the CPU slots, and all of the places

    async def descend(depth):
        if depth == 2:
            await everyone.wait()
        source = "result = given[0] and 1 + host('descend', given[0] - 1)"
        return await value(box, source, depth, callbacks={"descend": descend})

    async with asyncio.timeout(60):
        assert await asyncio.gather(*(descend(3) for _ in range(8))) == [3] * 8


async def test_running_programs_are_bounded(box):
    source = "start = time.time(); time.sleep(0.1); result = [start, time.time()]"
    outcomes = await asyncio.gather(*(run(box, source) for _ in range(4)))
    spans = [outcome.value for outcome in outcomes]
    assert max(sum(start <= moment < end for start, end in spans) for moment, _ in spans) <= 2
    assert max(outcome.queued_seconds for outcome in outcomes) >= 0.09


async def test_cancelling_a_call_kills_it(box):
    mark = new_mark()
    async with box.session(GUEST, limits=Limits(seconds=600)) as session:
        call = asyncio.create_task(session.call("run", "subprocess.run(['sleep', given[0]])", mark))
        await eventually(lambda: marked(mark))
        call.cancel()
        await eventually(lambda: not marked(mark))


async def test_an_environment_brings_files_and_variables(launcher, box, tmp_path):
    (table := tmp_path / "table.csv").write_text("a,b")
    table.chmod(0o600)
    environment = Environment(variables=(("TABLES", "$SANDBOX_DATA/tables"),), files=(("tables/one.csv", table),))
    async with launcher().open(environment) as sandbox:
        assert await value(sandbox, "result = open(os.environ['TABLES'] + '/one.csv').read()") == "a,b"
        overwritten = await run(sandbox, "open(os.environ['TABLES'] + '/one.csv', 'w')")
        assert overwritten.status == "raised" or sandbox.name == "unconfined"
        assert sandbox.digest != box.digest
    assert table.read_text() == "a,b"
