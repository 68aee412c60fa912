"""The model and sandbox in use, and the bill. They outlive a job, so that a sweep loads each once."""

from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Any

from ..contracts.model import Model
from ..contracts.problems import Benchmark
from ..contracts.sandbox import Launcher, RunningSandbox, Session
from ..digests import digest
from ..errors import UsageError
from .bill import Bill
from .instantiate import build


class NoSandbox:
    """For jobs that run no code, which therefore work on machines that have no sandbox."""

    name = digest = "none"

    def session(self, *_: Any, **__: Any) -> AbstractAsyncContextManager[Session]:
        raise UsageError("The method declares `executes = False` but opens a sandbox session; remove that line.")


class Resources:
    def __init__(self, bill: Bill | None = None) -> None:
        self.bill = bill or Bill()
        self._model: tuple[str, Model] | None = None
        self._sandbox: tuple[object, RunningSandbox] | None = None
        self._sandbox_exit = AsyncExitStack()

    async def model(self, config: Mapping[str, Any], built: Model) -> Model:
        """The one already in use if it is the same; otherwise that is freed first. Not yet started."""
        key = digest([config, built.identity])
        if self._model is None or self._model[0] != key:
            await self._close_model()
            self._model = key, built
        return self._model[1]

    async def sandbox(self, config: Mapping[str, Any], benchmark: Benchmark, *, needed: bool) -> RunningSandbox:
        if not needed:
            return NoSandbox()
        key = digest(config), (environment := benchmark.environment)
        if self._sandbox is None or self._sandbox[0] != key:
            self._sandbox = None
            await self._sandbox_exit.aclose()
            launcher: Launcher = build(config, "sandbox")
            self._sandbox = key, await self._sandbox_exit.enter_async_context(launcher.open(environment))
        return self._sandbox[1]

    async def aclose(self) -> None:
        async with self._sandbox_exit:
            await self._close_model()

    async def _close_model(self) -> None:
        if self._model:
            (_, model), self._model = self._model, None
            await model.close()
