"""The model as the harness sees it. Torch is imported only in the child process."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...contracts.model import Ability, Reply, Request
from ..checkpoints import checkpoint_identity, current_revision
from ..hosting import HostedModel
from .options import Options

ABILITIES: frozenset[Ability] = frozenset({"prefill", "guidance"})


@dataclass(frozen=True)
class LocalModel(Options):
    @cached_property
    def identity(self) -> Mapping[str, Any]:
        settings = {"chat": self.chat, **self.thinking_identity, "dtype": self.dtype}
        return {"back end": "local", **checkpoint_identity(self.name, self.revision), **settings}

    @property
    def abilities(self) -> frozenset[Ability]:
        return ABILITIES

    async def peek(self) -> Mapping[str, str]:
        return current_revision(self.name, self.revision)

    async def start(self) -> Mapping[str, str]:
        return await self._hosted.start()

    async def generate(self, request: Request) -> Reply:
        return await self._hosted.generate(request)

    async def close(self) -> None:
        await self._hosted.close()

    @cached_property
    def _hosted(self) -> HostedModel:
        return HostedModel(_InChild(Options(**{name: getattr(self, name) for name in Options.__dataclass_fields__})))


class _InChild:
    abilities = ABILITIES

    def __init__(self, options: Options) -> None:
        self.identity: Mapping[str, Any] = {}
        self._options = options

    async def start(self) -> Mapping[str, str]:
        # Read when torch loads. Every step streams all the weights, which is faster from huge pages.
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")  # a waiting thread soon yields its core to the late one
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        from .loading import load

        self._service, facts = load(self._options)
        return facts

    async def generate(self, request: Request) -> Reply:
        return await self._service.generate(request)

    async def close(self) -> None:
        """Ending the process frees everything."""
