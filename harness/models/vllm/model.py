"""The options of the vLLM back end, and its place in a child process."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from ...errors import UsageError
from ..checkpoints import CheckpointModel
from .engine import Engine


@dataclass(eq=False)
class VllmModel(CheckpointModel):
    """The options are explained in conf/model/vllm.yaml."""

    context: PositiveInt | None = None
    tensor_parallel: PositiveInt = 1
    memory_share: Annotated[float, Field(gt=0, le=1)] = 0.9
    eager: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict)

    loads_code = ("extra",)  # through trust_remote_code, worker_cls and others

    def _engine(self) -> Engine:
        arguments = {
            "revision": self.revision,
            "dtype": self.dtype,
            "max_model_len": self.context,
            "tensor_parallel_size": self.tensor_parallel,
            "gpu_memory_utilization": self.memory_share,
            "enforce_eager": self.eager,
            **self.extra,
        }
        return Engine(replace(self), arguments)

    @cached_property
    def identity(self) -> Mapping[str, Any]:
        return {"back end": "vllm", **self._checkpoint, "context": self.context, "extra": dict(self.extra)}

    async def start(self) -> Mapping[str, str]:
        if find_spec("vllm") is None:
            raise UsageError("vLLM is not installed; run pip install '.[vllm]' in the checkout, or use model=hf.")
        return await super().start()
