"""Lays a weight out for cpu_linear.c, and calls it."""

import ctypes
from collections.abc import Callable

import torch
from torch import Tensor

from .compiler import compiled

_TILE = 6


def halved_product(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor] | None:
    """None unless the weight is float32 and loses nothing as bfloat16."""
    halved = weight.bfloat16()
    if weight.dtype != torch.float32 or not torch.equal(halved.float(), weight):
        return None
    if (kernel := compiled("cpu_linear.c")) is None:
        return None
    kernel.multiply.argtypes = [ctypes.c_int64] * 8
    lanes, (outputs, depth) = ctypes.c_int.in_dll(kernel, "lanes").value, weight.shape
    padded = torch.nn.functional.pad(halved, (0, 0, 0, -outputs % (2 * lanes)))
    panels, width = padded.view(-1, 2, lanes, depth).permute(0, 3, 2, 1).contiguous(), len(padded)

    def multiply(inputs: Tensor) -> Tensor:
        inputs = inputs.float().contiguous()
        rows = inputs.numel() // depth
        tiles, output = inputs.new_empty(rows + _TILE, depth), inputs.new_empty(*inputs.shape[:-1], width)
        addresses = (tensor.data_ptr() for tensor in (inputs, panels, tiles, output))
        kernel.multiply(rows, depth, width, *addresses, torch.get_num_threads())
        output = output if width == outputs else output[..., :outputs]
        return output if bias is None else output.add_(bias)

    return multiply
