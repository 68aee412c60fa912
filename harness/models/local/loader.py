"""Loads a checkpoint and assembles the engine that suits it and the hardware."""

import logging
import sys
from pathlib import Path
from typing import Any

import safetensors
import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars
from torch import Tensor

from ...errors import UsageError
from ..checkpoints import hub_revision
from . import hardware, quantised
from .architecture import attention_layers
from .engine import Engine, Pace
from .fusion import fuse, reading_as_stored
from .long_rope import rope_switch
from .model import LocalModel
from .padded import PaddedEngine
from .row import Layout, Piece
from .runner import Runner
from .service import Service, Stepping
from .threads import ThreadGovernor

_CPU_PACE = Pace(prefill_tokens=512, step_cost=24)
_GPU_PACE = Pace(prefill_tokens=2048, step_cost=128)
_GPU_GRAIN = 256


def load(options: LocalModel) -> tuple[Service, dict[str, str]]:
    device = hardware.choose_device(options.device)
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)  # graphs are recorded on the current device
    dtype = hardware.choose_dtype(options.dtype, device)
    model, tokenizer = _read(options, device, dtype)
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None) or sys.maxsize
    template = options.template(tokenizer, context, model.generation_config.eos_token_id)
    facts = {"hardware": hardware.describe(device), "dtype": str(dtype).removeprefix("torch.")}
    facts |= hub_revision(options.name, options.revision, loaded=True) | template.facts
    engine, facts["engine"] = assemble(model, dtype, context, options)
    return Service(engine, template), facts


def assemble(model: Any, dtype: torch.dtype, context: int, options: LocalModel) -> tuple[Stepping, str]:
    """The engine, and a phrase that describes it."""
    governor, device = ThreadGovernor(), model.device
    fuse(model, dtype)
    layers = attention_layers(model, context)
    if layers is None:
        padded = PaddedEngine(model, options.concurrency, hardware.cache_bytes(options.cache_gib, device))
        return padded, "batched on the model's own cache" if padded.batches else "one request at a time"
    capacity = hardware.cache_capacity(options.cache_gib, device, sum(layer.token_bytes for layer, _ in layers))
    runner = Runner(model, layers, capacity)

    def forward(pieces: list[Piece]) -> Tensor:
        governor.adjust()
        return runner(pieces)

    pace, grain = (_CPU_PACE, 1) if device.type == "cpu" else (_GPU_PACE, _GPU_GRAIN)
    layout = Layout(capacity, grain, rope_switch(model) or sys.maxsize)
    engine = Engine(forward, layout, options.concurrency, pace if options.speculate else Pace(pace.prefill_tokens, 0))
    return engine, ", ".join(["batched", *runner.features, f"cache of {capacity} tokens"])


def _read(options: LocalModel, device: torch.device, dtype: torch.dtype) -> tuple[Any, Any]:
    folder = Path(options.name).expanduser()
    source: dict[str, Any] = {"revision": options.revision, "trust_remote_code": False}
    name = str(folder) if folder.is_dir() else options.name
    logging.getLogger("transformers").setLevel(logging.ERROR)
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    enable_progress_bars()  # those of downloads, which the line above also turned off
    try:
        quantised.refuse_by_config(options.name, transformers.PreTrainedConfig.get_config_dict(name, **source)[0])
        loader: Any = transformers.AutoModelForCausalLM
        with reading_as_stored():
            model, report = loader.from_pretrained(name, dtype=dtype, output_loading_info=True, **source)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
        model = model.to(device)
    except torch.OutOfMemoryError as error:
        raise UsageError(f"{options.name} does not fit on {device}; choose a smaller model or model=vllm.") from error
    except (OSError, ValueError, RuntimeError, ImportError, safetensors.SafetensorError) as error:
        quantised.refuse_gguf(options.name)
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise UsageError(
            f"Cannot load {options.name} ({cause}); model.name takes a model folder, or a Hub id within reach."
        ) from error
    quantised.refuse_by_tensors(options.name, report["unexpected_keys"])
    if missing := sorted(report["missing_keys"]):  # Transformers would fill them with random numbers
        raise UsageError(f"{options.name} lacks the weights of {missing[0]}; choose a complete causal language model.")
    return model, tokenizer
