"""Builds and calls cpu_attention.c. On a CPU, torch's attention costs more than all the rest of a step."""

import ctypes

import numpy as np
import torch
from torch import Tensor

from .batch import Batch
from .compiler import compiled


def build_kernel(size: int, dtype: torch.dtype) -> ctypes.CDLL | None:
    if size % 16 or dtype not in (torch.float32, torch.bfloat16):
        return None
    return compiled("cpu_attention.c", SIZE=size, BFLOAT16=int(dtype == torch.bfloat16))


class KernelAttention:
    def __init__(self, kernel: ctypes.CDLL, batch: Batch, cache: Tensor, group: int) -> None:
        self._kernel, self._cache = kernel, cache
        slots = [piece.slots for piece in batch.pieces]
        starts = np.cumsum([0, *map(len, slots)])
        tables = (batch.owners, batch.positions, starts, batch.shared, np.concatenate(slots))
        self._tables = [np.asarray(table, np.int32) for table in tables]  # kept alive for the kernel
        sizes = (len(batch.tokens), cache.shape[1], group, cache.shape[2], torch.get_num_threads())
        self._step = _struct(*sizes, *(table.ctypes.data for table in self._tables))

    def __call__(self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        """From [heads, tokens, size] to [tokens, heads, size]."""
        inputs = [heads if heads.stride(2) == 1 else heads.contiguous() for heads in (query, key, value)]
        output = query.new_empty(query.shape[1], query.shape[0], query.shape[2])
        self._kernel.attend(
            self._step,
            *(_struct(heads.data_ptr(), heads.stride(0), heads.stride(1)) for heads in inputs),
            ctypes.c_void_p(self._cache[layer].data_ptr()),
            ctypes.c_float(scale),
            ctypes.c_void_p(output.data_ptr()),
        )
        return output


def _struct(*fields: int) -> ctypes.Array[ctypes.c_int64]:
    """The kernel's structs hold only 64-bit integers and pointers."""
    return (ctypes.c_int64 * len(fields))(*fields)
