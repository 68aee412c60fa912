"""Running untrusted code. Only JSON crosses the boundary."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

Callback = Callable[..., Awaitable[Any]]


@dataclass(frozen=True)
class Environment:
    """The libraries and files that programs find."""

    name: str = "base"  # pinned in sandbox/requirements/<name>.txt
    variables: tuple[tuple[str, str], ...] = ()
    files: tuple[tuple[str, Path], ...] = ()  # copied, read-only, under the folder $SANDBOX_DATA


@dataclass(frozen=True)
class Guest:
    """Our own modules that run inside, as one package, so they may import each other relatively.

    A session calls functions of the first. Each takes `host` and then the call's arguments;
    `host(name, *arguments)` runs the named callback outside and returns its result.
    """

    modules: tuple[tuple[str, str], ...]  # name and source

    @classmethod
    def of(cls, *paths: Path) -> "Guest":
        return cls(tuple((path.stem, path.read_text(encoding="utf-8")) for path in paths))


@dataclass(frozen=True)
class Limits:
    """For each call. Time spent waiting for a callback or for a CPU does not count."""

    seconds: float = 10.0
    memory_mb: int = 2048  # beyond what preloaded modules hold
    output_bytes: int = 64 * 1024  # kept of each stream; the rest is dropped


@dataclass(frozen=True)
class Outcome:
    """How a call ended. Every field may have been forged by the program that ran."""

    status: Literal["returned", "raised", "timeout", "died"]  # the last two end the session
    value: Any = None
    error: str = ""  # "ValueError: ...", or how the process died
    stdout: str = ""
    stderr: str = ""
    output_cut: bool = False
    seconds: float = 0.0  # running, without callbacks or queueing
    queued_seconds: float = 0.0


class Session(Protocol):
    """One forked interpreter, whose state lasts between calls."""

    async def call(self, function: str, *arguments: Any, stdin: str = "") -> Outcome:
        """An exception in a callback ends the session and is raised here.

        A fault of the sandbox itself raises `InfrastructureError`.
        """


class Sandbox(Protocol):
    def session(
        self,
        guest: Guest,
        *,
        limits: Limits = Limits(),
        callbacks: Mapping[str, Callback] | None = None,
        preload: tuple[str, ...] = (),
    ) -> AbstractAsyncContextManager[Session]:
        """Sessions opened within another, or from its callbacks, never wait for a free place."""


class Launcher(Protocol):
    """A kind of sandbox, as the `sandbox` option names it. Building one starts nothing."""

    def check(self) -> str:
        """Say in a few words what will be used, or raise `UsageError` with the fix."""

    def open(self, environment: Environment) -> AbstractAsyncContextManager["RunningSandbox"]:
        """Build the environment if need be and start a worker. Leaving removes all that it started."""


class RunningSandbox(Sandbox, Protocol):
    @property
    def name(self) -> str: ...

    @property
    def digest(self) -> str:
        """Of the image, or of the interpreter and libraries."""
