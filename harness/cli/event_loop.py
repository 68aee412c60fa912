"""The one event loop in which a command does its work."""

import asyncio
import signal
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import aclosing, suppress

from ..runner.bill import Bill
from ..runner.resources import Resources

Cancel = Callable[..., object]


def with_resources(work: Callable[[Resources], Awaitable[object]], bill: Bill | None = None) -> bool:
    """False if Ctrl-C or a scheduler's SIGTERM stopped it."""
    cancel: Future[Cancel] = Future()

    async def main() -> None:
        task = asyncio.current_task()
        assert task is not None
        cancel.set_result(lambda: task.get_loop().call_soon_threadsafe(task.cancel))
        async with aclosing(Resources(bill)) as resources:
            await work(resources)

    try:
        (_run_here if _is_ours() else _run_beside)(main(), cancel)
    except (KeyboardInterrupt, asyncio.CancelledError):
        return False
    return True


def _is_ours() -> bool:
    """Whether this thread gets the signals and has no loop yet. A notebook's has one."""
    with suppress(RuntimeError):
        return not asyncio.get_running_loop()
    return threading.current_thread() is threading.main_thread()


def _run_here(main: Coroutine[None, None, None], cancel: Future[Cancel]) -> None:
    # A launcher's own handler knows better: it queues the job again.
    if is_free := signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, lambda *_: cancel.add_done_callback(lambda known: known.result()()))
    try:
        asyncio.run(main)
    finally:
        if is_free:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _run_beside(main: Coroutine[None, None, None], cancel: Future[Cancel]) -> None:
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(asyncio.run, main)
        try:
            running.result()
        except KeyboardInterrupt:
            with suppress(RuntimeError):  # its loop has just closed
                cancel.result()()
            raise
