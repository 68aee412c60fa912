"""The options of the vLLM back end, and its place in a child process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from ...contracts.model import Ability, Reply, Request
from ...errors import UsageError
from ..checkpoints import checkpoint_identity, current_revision
from ..hosting import HostedModel
from ..templating import Chat
from ..thinking import ThinkingOptions
from .engine import Engine


@dataclass(frozen=True)
class VllmModel(ThinkingOptions):
    """The options are explained in conf/model/vllm.yaml."""

    name: str
    revision: str | None = None
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    chat: Chat = "auto"
    context: PositiveInt | None = None
    tensor_parallel: PositiveInt = 1
    memory_share: Annotated[float, Field(gt=0, le=1)] = 0.9
    eager: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)

    loads_code = ("extra",)  # through trust_remote_code, worker_cls and others

    @cached_property
    def _hosted(self) -> HostedModel:
        arguments = {
            "revision": self.revision,
            "dtype": self.dtype,
            "max_model_len": self.context,
            "tensor_parallel_size": self.tensor_parallel,
            "gpu_memory_utilization": self.memory_share,
            "enforce_eager": self.eager,
            **self.extra,
        }
        thinking = ThinkingOptions(**self.thinking_identity)
        return HostedModel(Engine(self.name, self.chat, thinking, arguments))

    @cached_property
    def identity(self) -> Mapping[str, Any]:
        return {
            "back end": "vllm",
            **checkpoint_identity(self.name, self.revision),
            **{option: getattr(self, option) for option in ("dtype", "chat", "context")},
            **self.thinking_identity,
            "extra": dict(self.extra),
        }

    @property
    def abilities(self) -> frozenset[Ability]:
        return self._hosted.abilities

    async def peek(self) -> Mapping[str, str]:
        return current_revision(self.name, self.revision)

    async def start(self) -> Mapping[str, str]:
        if find_spec("vllm") is None:
            raise UsageError("vLLM is not installed; run pip install '.[vllm]' in the checkout, or use model=hf.")
        return await self._hosted.start()

    async def generate(self, request: Request) -> Reply:
        return await self._hosted.generate(request)

    async def close(self) -> None:
        await self._hosted.close()
