"""RMS normalisation and rotary positions in one pass each, where torch makes up to ten."""

import math
from functools import cache

import torch
from torch import Tensor

from .kernel import Kernel, Numbers, has_kernels, kernel
from .vectors import LANES, at, lane_sum, load, store, zeros

_NUMBERS_AT_ONCE = 1 << 15  # for one thread


def fits(size: float, *tensors: Tensor) -> bool:
    dtype = tensors[0].dtype
    return size % LANES == 0 and has_kernels(dtype) and all(each.is_cpu and each.dtype == dtype for each in tensors)


def normalise(inputs: Tensor, gain: Tensor, epsilon: float) -> Tensor:
    inputs = inputs.contiguous()
    output, size, parts = torch.empty_like(inputs), inputs.shape[-1], -(-inputs.numel() // _NUMBERS_AT_ONCE)
    tensors = inputs.data_ptr(), gain.data_ptr(), output.data_ptr()
    _normaliser(inputs.dtype, epsilon)(parts, parts, inputs.numel() // size, size, *tensors)
    return output


def rotate(heads: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """[1, heads, tokens, size], by contiguous [1, tokens, size]."""
    heads = heads if heads.stride(3) == 1 else heads.contiguous()
    _, count, tokens, size = heads.shape
    output, parts = (
        heads.new_empty_strided(heads.shape, (0, size, count * size, 1)),
        -(-heads.numel() // _NUMBERS_AT_ONCE),
    )
    tensors = heads.data_ptr(), *heads.stride()[1:3], cos.data_ptr(), sin.data_ptr(), output.data_ptr()
    _rotator(heads.dtype)(parts, parts, tokens, count, size, *tensors)
    return output


@cache
def _normaliser(dtype: torch.dtype, epsilon: float) -> Kernel:
    @kernel(dtype)
    def normalise_rows(
        part: int, parts: int, rows: int, size: int, inputs: Numbers, gain: Numbers, output: Numbers
    ) -> None:
        for row in range(part * rows // parts, (part + 1) * rows // parts):
            squares = zeros(1)
            for place in range(row * size, (row + 1) * size, LANES):
                squares = squares + load(inputs, place, 1) * load(inputs, place, 1)
            factor = 1 / math.sqrt(lane_sum(squares) / size + epsilon)
            for place in range(0, size, LANES):
                store(output, row * size + place, load(inputs, row * size + place, 1) * factor * load(gain, place, 1))

    return normalise_rows


@cache
def _rotator(dtype: torch.dtype) -> Kernel:
    @kernel(dtype)
    def rotate_heads(
        part: int,
        parts: int,
        tokens: int,
        count: int,
        size: int,
        heads: Numbers,
        head_stride: int,
        token_stride: int,
        cos: Numbers,
        sin: Numbers,
        output: Numbers,
    ) -> None:
        half = size // 2
        for token in range(part * tokens // parts, (part + 1) * tokens // parts):
            cosines, sines = at(cos, token * size), at(sin, token * size)
            for head in range(count):
                given, turned = (
                    at(heads, head * head_stride + token * token_stride),
                    at(output, (token * count + head) * size),
                )
                for low in range(0, half, LANES):
                    one, other, high = load(given, low, 1), load(given, low + half, 1), low + half
                    store(turned, low, one * load(cosines, low, 1) - other * load(sines, low, 1))
                    store(turned, high, other * load(cosines, high, 1) + one * load(sines, high, 1))

    return rotate_heads
