"""The device, and the defaults that follow from it."""

import platform

import psutil
import torch

from ...errors import UsageError

_MOST_TOKENS = {"cpu": 1 << 16, "mps": 1 << 16, "cuda": 1 << 19}


def choose_device(name: str) -> torch.device:
    present = ["cpu", *(["mps"] if torch.backends.mps.is_available() else [])]
    if torch.cuda.is_available():
        present += [*(f"cuda:{index}" for index in range(torch.cuda.device_count())), "cuda"]
    if name != "auto" and name not in present:
        raise UsageError(f"There is no device {name!r} here; set model.device to auto or {' or '.join(present)}.")
    return torch.device(present[-1] if name == "auto" else name)


def choose_dtype(name: str, device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it directly. Emulated, it is slower than float32."""
    if name != "auto":
        dtype: torch.dtype = getattr(torch, name)
        return dtype
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "mps":
        return torch.bfloat16
    return torch.bfloat16 if has_bfloat16_instructions() else torch.float32


def has_bfloat16_instructions() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def has_matrix_unit(dtype: torch.dtype) -> bool:
    """Intel's AMX, or Arm's bfloat16 instructions, which oneDNN uses."""
    return dtype == torch.bfloat16 and any(map(torch.cpu.get_capabilities().get, ("amx_bf16", "bf16")))


def packs_with_onednn(dtype: torch.dtype) -> bool:
    native = dtype == torch.float32 or (dtype == torch.bfloat16 and has_bfloat16_instructions())
    return native and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


def cache_bytes(gib: float | None, device: torch.device) -> int:
    """Call it once the weights are loaded."""
    if gib is not None:
        return int(gib * 2**30)
    if device.type != "cuda":
        return psutil.virtual_memory().total // 5
    torch.cuda.empty_cache()
    return int(torch.cuda.mem_get_info(device)[0] * 0.6)


def cache_capacity(gib: float | None, device: torch.device, token_bytes: int) -> int:
    """In tokens."""
    tokens = cache_bytes(gib, device) // token_bytes
    return min(tokens, _MOST_TOKENS[device.type]) if gib is None else tokens


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type == "mps":
        return "Apple silicon GPU"
    return f"{torch.cpu.get_capabilities().get('cpu_name', platform.machine())}, {torch.get_num_threads()} threads"
