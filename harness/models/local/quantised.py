"""Refuses quantised checkpoints. Transformers would load some without their scales, and they would write noise."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...errors import UsageError

_SETTINGS = ("quantization_config", "compression_config", "quantization")
_QUANTISED_TENSOR = re.compile(r"\.(weight_scale\w*|weight_packed|scales|qweight|absmax|SCB)$")


def refuse_by_config(name: str, config: Mapping[str, Any]) -> None:
    for section in (config, config.get("text_config") or {}):
        for key in _SETTINGS:
            if settings := section.get(key):
                raise _refusal(name, _method(settings))


def refuse_by_tensors(name: str, unused: Iterable[str]) -> None:
    """For a checkpoint whose configuration does not say so."""
    if found := next(filter(_QUANTISED_TENSOR.search, sorted(unused)), None):
        raise _refusal(name, f"it holds {found}")


def refuse_gguf(name: str) -> None:
    """For a name that failed to load."""
    if "gguf" in Path(name).name.lower() or any(Path(name).expanduser().glob("*.gguf")):
        raise UsageError(
            f"{name} is a GGUF checkpoint, which the local engine cannot run; "
            "serve it with llama.cpp and use model=server, or choose the unquantised checkpoint."
        )


def _method(settings: Any) -> str:
    if not isinstance(settings, Mapping):
        return str(settings)
    if settings.get("load_in_4bit") or settings.get("load_in_8bit"):
        return "bitsandbytes"
    return str(settings.get("quant_method") or settings.get("quant_algo") or f"{settings.get('bits', 'few')} bits")


def _refusal(name: str, method: str) -> UsageError:
    return UsageError(
        f"{name} is quantised ({method}), which the local engine cannot run; "
        "use model=vllm or model=server, or choose the unquantised checkpoint."
    )
