"""The model as the harness sees it. Torch is imported only in the child process."""

import gc
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any

from pydantic import PositiveFloat, PositiveInt

from ...contracts.model import Reply, Request
from ..checkpoints import CheckpointModel


@dataclass(eq=False)
class LocalModel(CheckpointModel):
    """The options are explained in conf/model/hf.yaml."""

    device: str = "auto"
    cache_gib: PositiveFloat | None = None
    concurrency: PositiveInt = 256
    speculate: bool = True

    @cached_property
    def identity(self) -> Mapping[str, Any]:
        return {"back end": "local", **self._checkpoint}

    def _engine(self) -> "_InChild":
        return _InChild(replace(self))


@dataclass
class _InChild:
    _options: LocalModel

    def prepare(self) -> None:
        # Read when torch loads. Every step streams all the weights, which is faster from huge pages.
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")  # a waiting thread soon yields its core to the late one
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        gc.disable()  # the libraries make a million objects that last, and collections would go through them all
        from .paging import paging_in

        with paging_in():
            import_module(".loader", __package__)

    async def start(self) -> Mapping[str, str]:
        from .loader import load

        self._service, facts = load(self._options)
        gc.freeze()
        gc.enable()
        return facts

    async def generate(self, request: Request) -> Reply:
        return await self._service.generate(request)

    async def close(self) -> None:
        """Ending the process frees everything."""
