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
from .engine import Engine, Pace
from .linear import pack_linears
from .model import LocalModel
from .plain import PlainEngine
from .row import Piece
from .runner import Runner, attention_shape
from .service import Service, Stepping
from .threads import ThreadGovernor

_CPU_PACE = Pace(prefill_tokens=512, step_cost=24)
_GPU_PACE = Pace(prefill_tokens=2048, step_cost=128)


def load(options: LocalModel) -> tuple[Service, dict[str, str]]:
    device = hardware.choose_device(options.device)
    dtype = hardware.choose_dtype(options.dtype, device)
    model, tokenizer = _read(options, device, dtype)
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None) or sys.maxsize
    template = options.template(tokenizer, context, model.generation_config.eos_token_id)
    facts = {"hardware": hardware.describe(device), "dtype": str(dtype).removeprefix("torch.")}
    facts |= hub_revision(options.name, options.revision, loaded=True) | template.facts
    engine, facts["engine"] = assemble(model, context, options)
    return Service(engine, template), facts


def assemble(model: Any, context: int, options: LocalModel) -> tuple[Stepping, str]:
    """The engine, and a phrase that describes it."""
    governor = ThreadGovernor()
    shape = attention_shape(model, context)
    if shape is None:
        return PlainEngine(model), "one request at a time"
    capacity = hardware.cache_capacity(options.cache_gib, model.device, shape.token_bytes)
    runner = Runner(model, shape, capacity)
    on_cpu = model.device.type == "cpu"
    if on_cpu and torch.backends.mkldnn.is_available() and _can_pack(model.dtype):  # type: ignore[no-untyped-call]
        pack_linears(model)

    def forward(pieces: list[Piece]) -> list[Tensor]:
        governor.adjust()
        return runner(pieces)

    pace = _CPU_PACE if on_cpu else _GPU_PACE
    engine = Engine(forward, capacity, options.concurrency, pace if options.speculate else Pace(pace.prefill_tokens, 0))
    return engine, f"batched, {'C' if runner.kernel else 'torch'} attention, cache of {capacity} tokens"


def _can_pack(dtype: torch.dtype) -> bool:
    return dtype == torch.float32 or (dtype == torch.bfloat16 and hardware.has_bfloat16_instructions())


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
