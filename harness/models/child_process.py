"""Runs a model in a process of its own: ending that process is the one sure way to free its memory."""

import asyncio
import contextlib
import itertools
import os
import pickle
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Mapping
from typing import Any, Protocol, cast

from ..contracts.model import Reply, Request
from ..errors import ContextOverflowError, InfrastructureError, UsageError

CLOSING_SECONDS = 20.0


class Hosted(Protocol):
    """It may also have `def prepare()`, which runs as soon as the child does."""

    async def start(self) -> Mapping[str, str]: ...

    async def generate(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...


class HostedModel:
    """Forwards to `model`, which is pickled before it starts and so loads only in the child."""

    def __init__(self, model: Hosted) -> None:
        self._model = model
        self._child: _Child | None = None
        self._spare: _Child | None = None
        self._facts: Mapping[str, str] = {}
        self._changing = asyncio.Lock()

    async def prepare(self) -> None:
        """Have a child import its libraries, which takes seconds, while this process finds out if it is needed."""
        async with self._changing:
            if self._child is None and self._spare is None:
                self._spare = await _Child.spawn(self._model)

    async def start(self) -> Mapping[str, str]:
        """Also replaces a child that has died."""
        async with self._changing:
            if self._child is None or not self._child.alive:
                child, self._spare = self._spare or await _Child.spawn(self._model), None
                try:
                    self._facts = await child.call("start")
                except BaseException:
                    await child.kill()
                    raise
                self._child = child
            return self._facts

    async def generate(self, request: Request) -> Reply:
        if self._child is None:
            await self.start()
        assert self._child is not None
        return cast(Reply, await self._child.call("generate", request))

    async def close(self) -> None:
        async with self._changing:
            child, spare, self._child, self._spare = self._child, self._spare, None, None
            if spare is not None:
                await spare.kill()
            if child is not None:
                try:
                    with contextlib.suppress(InfrastructureError, TimeoutError):
                        await asyncio.wait_for(child.call("close"), CLOSING_SECONDS)
                finally:
                    await child.kill()


class _Channel:
    """Pickles over a private socket pair. Both ends are this program, so they trust each other."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        if not self._writer.is_closing():
            self._writer.write(len(data).to_bytes(8) + data)

    async def receive(self) -> Any:
        return pickle.loads(await self._reader.readexactly(int.from_bytes(await self._reader.readexactly(8))))

    def close(self) -> None:
        self._writer.close()


class _Child:
    def __init__(self, process: asyncio.subprocess.Process, channel: _Channel) -> None:
        self._process, self._channel = process, channel
        self._numbers = itertools.count()
        self._calls: dict[int, asyncio.Future[Any]] = {}
        self._listener = asyncio.create_task(self._listen())

    @classmethod
    async def spawn(cls, model: Hosted) -> "_Child":
        ours, theirs = socket.socketpair()
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-c", f"from {__name__} import main; main({theirs.fileno()})"),
                stdin=asyncio.subprocess.PIPE,
                stdout=2,  # what libraries print must stay out of the tables on standard output
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(entry or os.curdir for entry in sys.path)},
                start_new_session=True,  # out of reach of Ctrl-C, and one group with any workers it starts
            )
        channel = _Channel(*await asyncio.open_connection(sock=ours))
        channel.send(model)
        return cls(process, channel)

    @property
    def alive(self) -> bool:
        return not self._listener.done()

    async def call(self, method: str, *arguments: object) -> Any:
        if not self.alive:
            raise self._death()
        number = next(self._numbers)
        self._calls[number] = asyncio.get_running_loop().create_future()
        self._channel.send((number, method, arguments))
        try:
            return await self._calls[number]
        except asyncio.CancelledError:
            self._channel.send((number, "cancel", ()))
            raise
        finally:
            del self._calls[number]

    async def kill(self) -> None:
        self._channel.close()
        await asyncio.shield(self._listener)

    async def _listen(self) -> None:
        try:
            with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    number, result, error = await self._channel.receive()
                    call = self._calls.get(number)
                    if call is not None and not call.done():
                        call.set_exception(error) if error else call.set_result(result)
        finally:
            self._channel.close()
            with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a zombie
                os.killpg(self._process.pid, signal.SIGKILL)
            await self._process.wait()
            for call in self._calls.values():
                if not call.done():
                    call.set_exception(self._death())

    def _death(self) -> InfrastructureError:
        return InfrastructureError(
            f"The model's process ended with status {self._process.returncode}; "
            "if memory ran out, choose a smaller model or cache."
        )


def main(descriptor: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.set_inheritable(descriptor, False)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    asyncio.run(_serve(socket.socket(fileno=descriptor)))


def _die_with_parent() -> None:
    """The parent never writes to standard input, so the read returns only when it is gone."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


async def _serve(connection: socket.socket) -> None:
    channel = _Channel(*await asyncio.open_connection(sock=connection))
    model: Hosted = await channel.receive()
    with contextlib.suppress(Exception):  # `start` will meet it again, and report it
        getattr(model, "prepare", lambda: None)()
    running: dict[int, asyncio.Task[None]] = {}

    async def answer(number: int, method: str, arguments: tuple[object, ...]) -> None:
        try:
            channel.send((number, await getattr(model, method)(*arguments), None))
        except (UsageError, InfrastructureError, ContextOverflowError) as error:
            channel.send((number, None, error))
        except Exception:
            # Sent as text: unpickling a library's exception would import that library into the parent.
            channel.send((number, None, RuntimeError(f"in the model's process:\n{traceback.format_exc()}")))

    def begin(number: int, method: str, arguments: tuple[object, ...]) -> None:
        running[number] = asyncio.create_task(answer(number, method, arguments))
        running[number].add_done_callback(lambda _: running.pop(number))

    try:
        while True:
            number, method, arguments = await channel.receive()
            if method != "cancel":
                begin(number, method, arguments)
            elif number in running:
                running[number].cancel()
    except (asyncio.IncompleteReadError, ConnectionError):
        os.killpg(0, signal.SIGKILL)
