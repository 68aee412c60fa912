"""Reads a checkpoint with Transformers, and says in a sentence why it cannot."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors
import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars
from transformers import AutoModelForCausalLM, AutoTokenizer

from ...errors import UsageError
from . import quantised
from .fusion import reading_as_stored
from .model import LocalModel


def read_model(options: LocalModel, dtype: torch.dtype) -> Any:
    """To be fused before it runs."""
    logging.getLogger("transformers").setLevel(logging.ERROR)
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    enable_progress_bars()  # those of downloads, which the line above also turned off
    loader: Any = AutoModelForCausalLM
    with _source(options) as (name, source), reading_as_stored():
        quantised.refuse_by_config(options.name, transformers.PreTrainedConfig.get_config_dict(name, **source)[0])
        model, report = loader.from_pretrained(name, dtype=dtype, output_loading_info=True, **source)
    quantised.refuse_by_tensors(options.name, report["unexpected_keys"])
    if missing := sorted(report["missing_keys"]):  # Transformers would fill them with random numbers
        raise UsageError(f"{options.name} lacks the weights of {missing[0]}; choose a complete causal language model.")
    return model


def read_tokenizer(options: LocalModel) -> Any:
    with _source(options) as (name, source):
        return AutoTokenizer.from_pretrained(name, **source)


@contextmanager
def _source(options: LocalModel) -> Iterator[tuple[str, dict[str, Any]]]:
    folder, source = Path(options.name).expanduser(), {"revision": options.revision, "trust_remote_code": False}
    try:
        yield str(folder) if folder.is_dir() else options.name, source
    except (OSError, ValueError, RuntimeError, ImportError, safetensors.SafetensorError) as error:
        quantised.refuse_gguf(options.name)
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise UsageError(
            f"Cannot load {options.name} ({cause}); model.name takes a model folder, or a Hub id within reach."
        ) from error
