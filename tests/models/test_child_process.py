import asyncio
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from harness import ContextOverflowError, InfrastructureError, UsageError
from harness.models.child_process import HostedModel
from tests.models.puppet import Puppet, ask


@pytest.fixture
async def model():
    hosted = HostedModel(Puppet())
    yield hosted
    await hosted.close()


async def test_concurrent_requests_get_their_own_replies_from_one_fresh_interpreter(model):
    first, second = await asyncio.gather(model.start(), model.start())
    assert first == second != {"pid": str(os.getpid())}
    texts = [str(number) * 5000 for number in range(200)]
    replies = await asyncio.gather(*(model.generate(ask(text)) for text in texts))
    assert [reply.text for reply in replies] == texts
    assert "pytest" not in (await model.generate(ask("modules"))).text.split()


async def test_cancelling_reaches_the_child(model):
    await model.start()
    waiting = asyncio.create_task(model.generate(ask("wait")))
    assert (await model.generate(ask("count"))).text == "1"
    waiting.cancel()
    await asyncio.wait([waiting])
    assert (await model.generate(ask("count"))).text == "0"


async def test_errors_keep_their_kind_and_bugs_their_traceback(model):
    with pytest.raises(ContextOverflowError, match="Too long"):
        await model.generate(ask("overflow"))
    with pytest.raises(RuntimeError, match=r"(?s)puppet\.py.*KeyError"):
        await model.generate(ask("bug"))


async def test_a_failed_start_leaves_no_process():
    before = set(psutil.Process().children())
    with pytest.raises(UsageError, match="No such model"):
        await HostedModel(Puppet(loads=False)).start()
    assert set(psutil.Process().children()) <= before


async def test_a_dead_child_is_an_infrastructure_error_until_started_again(model):
    await model.start()
    errors = await asyncio.gather(model.generate(ask("wait")), model.generate(ask("die")), return_exceptions=True)
    assert [type(error) for error in errors] == [InfrastructureError] * 2
    with pytest.raises(InfrastructureError, match="process ended"):
        await model.generate(ask("hello"))
    await model.start()
    assert (await model.generate(ask("hello"))).text == "hello"


async def test_the_child_ignores_ctrl_c_and_ends_on_close(model):
    pid = int((await model.start())["pid"])
    os.kill(pid, signal.SIGINT)
    assert (await model.generate(ask("count"))).text == "0"
    await model.close()
    assert not psutil.pid_exists(pid)


PARENT = """
import asyncio
from harness.models.child_process import HostedModel
from tests.models.puppet import Puppet, ask

async def main():
    model = HostedModel(Puppet())
    print((await model.start())["pid"], flush=True)
    await model.generate(ask("wait"))

asyncio.run(main())
"""


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_child_dies_with_a_killed_parent(request):
    with subprocess.Popen(
        [sys.executable, "-c", PARENT], stdout=subprocess.PIPE, cwd=request.config.rootpath
    ) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    deadline = time.monotonic() + 20
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(pid)


async def test_a_child_that_was_prepared_is_the_one_that_starts_or_else_is_ended(model):
    before = set(psutil.Process().children())
    await model.prepare()
    await model.close()
    assert set(psutil.Process().children()) == before
    await model.prepare()
    (child,) = set(psutil.Process().children()) - before
    assert await model.start() == {"pid": str(child.pid)}
