"""Assembles the engine that suits a checkpoint and the hardware."""

import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor

from ...errors import UsageError
from ..checkpoints import hub_revision
from . import hardware
from .architecture import attention_layers
from .engine import Engine, Pace
from .fusion import fuse
from .long_rope import rope_switch
from .model import LocalModel
from .padded import PaddedEngine
from .reader import read_model, read_tokenizer
from .row import Layout, Piece
from .runner import Runner
from .service import Service, Stepping
from .threads import ThreadGovernor

_CPU_PACE = Pace(prefill_tokens=512, step_cost=40)
_GPU_PACE = Pace(prefill_tokens=2048, step_cost=128)
_GPU_GRAIN = 256


def load(options: LocalModel) -> tuple[Service, dict[str, str]]:
    device = hardware.choose_device(options.device)
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)  # graphs are recorded on the current device
    dtype = hardware.choose_dtype(options.dtype, device)
    try:
        model = read_model(options, dtype).to(device)
        context = getattr(model.config.get_text_config(), "max_position_embeddings", None) or sys.maxsize
        with ThreadPoolExecutor(1) as pool:
            tokenizer = pool.submit(read_tokenizer, options)  # it mostly waits for the Hub
            engine, description = assemble(model, dtype, context, options)
    except torch.OutOfMemoryError as error:
        fix = "lower model.cache_gib" if options.cache_gib else "choose a smaller model or model=vllm"
        raise UsageError(f"{options.name} does not fit on {device}; {fix}.") from error
    template = options.template(tokenizer.result(), context, model.generation_config.eos_token_id)
    facts = {"hardware": hardware.describe(device), "dtype": str(dtype).removeprefix("torch.")}
    facts |= hub_revision(options.name, options.revision, loaded=True) | template.facts | {"engine": description}
    return Service(engine, template), facts


def assemble(model: Any, dtype: torch.dtype, context: int, options: LocalModel) -> tuple[Stepping, str]:
    """The engine, and a phrase that describes it."""
    governor, device = ThreadGovernor(), model.device
    fuse(model, dtype)
    layers = attention_layers(model, context)
    if layers is None:
        padded = PaddedEngine(model, options.concurrency, hardware.cache_bytes(options.cache_gib, device))
        if padded.max_jobs < options.concurrency:
            print(f"{options.name} cannot be batched here, so it is slow; model=vllm may serve it.", file=sys.stderr)
        return padded, "batched on the model's own cache" if padded.max_jobs > 1 else "one request at a time"
    capacity = hardware.cache_capacity(options.cache_gib, device, sum(layer.token_bytes for layer, _ in layers))
    runner = Runner(model, layers, capacity)
    if runner.copies_cache and device.type != "mps":
        print(f"No fast attention serves {options.name} in {dtype} on this device, so it is slower.", file=sys.stderr)

    def forward(pieces: list[Piece]) -> Tensor:
        governor.adjust()
        return runner(pieces)

    pace, grain = (_CPU_PACE, 1) if device.type == "cpu" else (_GPU_PACE, _GPU_GRAIN)
    layout = Layout(capacity, grain, rope_switch(model) or sys.maxsize)
    engine = Engine(forward, layout, options.concurrency, pace if options.speculate else Pace(pace.prefill_tokens, 0))
    return engine, ", ".join(["batched", *runner.features, f"cache of {capacity} tokens"])
