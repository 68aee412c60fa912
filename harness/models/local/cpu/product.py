"""Products with weights that are kept as bfloat16, which is how most checkpoints come.

Widening a weight is exact and costs one instruction, so a float32 model gets float32 arithmetic on half the memory.
A panel holds the weights of `_WIDTH` outputs: for each two inputs, one word for each output.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor

from .kernel import Floats, Kernel, Numbers, has_kernels, kernel
from .vectors import LANES, LINE, add_outer, at, inlined, load, lower, prefetch, sigmoid, stack, store, upper

_REGISTERS = 4 if LANES == 16 else 2
_WIDTH = _REGISTERS * LANES
_TILE = 6  # rows whose sums fit in the registers
_BLOCK = 22 * _TILE  # rows that stay in the cache while the panels pass
_SLAB = 128  # words of a panel's depth, which stay in the cache while the rows pass


class PanelProduct:
    """Of the weights one after another or, if `gated`, silu of the first times the second."""

    def __init__(self, weights: list[Tensor], bias: Tensor | None, dtype: torch.dtype, gated: bool) -> None:
        self._depth = weights[0].shape[1] // 2
        self._stride = _WIDTH // 2 if gated else _WIDTH  # outputs that a panel gives
        self._outputs = len(weights[0]) if gated else sum(map(len, weights))
        count = -(-self._outputs // self._stride)
        self._panels = torch.empty(count, self._depth, _WIDTH, dtype=torch.int32)
        self._panels[-1] = 0
        first = 0
        for index, weight in enumerate(weight.bfloat16().contiguous() for weight in weights):
            panels = self._panels.data_ptr() + (4 * index * self._stride if gated else 0)
            items = -(-len(weight) // _WIDTH)
            _packer()(items, weight.data_ptr(), len(weight), self._depth, panels, first, self._stride)
            first += 0 if gated else len(weight)
        self._bias = torch.zeros(count * _WIDTH)
        if bias is not None:
            self._bias[: len(bias)] = bias
        self._multiply = _multiplier(dtype, gated)
        self._dtype = dtype

    @staticmethod
    def serves(weight: Tensor, dtype: torch.dtype) -> bool:
        exact = weight.dtype == torch.bfloat16 or torch.equal(weight.bfloat16().to(weight.dtype), weight)
        return exact and has_kernels(dtype) and weight.shape[1] % 2 == 0

    def __call__(self, inputs: Tensor) -> Tensor:
        assert inputs.shape[-1] == 2 * self._depth
        inputs = inputs.to(self._dtype).contiguous()
        rows, panels = inputs.numel() // inputs.shape[-1], self._panels.shape[0]
        output = inputs.new_empty(*inputs.shape[:-1], panels * self._stride)
        parts = torch.get_num_threads() * (1 if rows < _BLOCK // 2 else 4)
        tensors = inputs.data_ptr(), self._panels.data_ptr(), self._bias.data_ptr(), output.data_ptr()
        self._multiply(parts if rows else 0, parts, rows, self._depth, panels, *tensors)
        return output if panels * self._stride == self._outputs else output[..., : self._outputs].contiguous()

    def rows(self, indices: Tensor) -> Tensor:
        """Of the weights, for an embedding that is tied to them."""
        return self._panels[indices // _WIDTH, :, indices % _WIDTH].contiguous().view(torch.bfloat16)


@cache
def _packer() -> Kernel:
    @kernel(torch.bfloat16)
    def pack(item: int, weight: Floats, outputs: int, depth: int, panels: Floats, first: int, stride: int) -> None:
        for start in range(0, depth, 4 * LINE):
            for output in range(item * _WIDTH, min((item + 1) * _WIDTH, outputs)):
                column = at(panels, (first + output) // stride * depth * _WIDTH + (first + output) % stride)
                for word in range(start, min(start + 4 * LINE, depth)):
                    column[word * _WIDTH] = weight[output * depth + word]

    return pack


@cache
def _multiplier(dtype: torch.dtype, gated: bool) -> Kernel:
    in_pairs = dtype == torch.bfloat16
    spread = 1 if in_pairs else 2  # input words for one of the weights
    tile_registers, pair_registers, half = _TILE * _REGISTERS, 2 * _REGISTERS, _REGISTERS // 2
    room = (_BLOCK + 1) * _WIDTH

    @kernel(dtype)
    def multiply(
        part: int,
        parts: int,
        rows: int,
        depth: int,
        count: int,
        inputs: Floats,
        panels: Floats,
        bias: Floats,
        output: Numbers,
    ) -> None:
        sums = stack(room)
        blocks = (rows + _BLOCK - 1) // _BLOCK
        height = (rows + blocks * _TILE - 1) // (blocks * _TILE) * _TILE
        for unit in range(part * blocks * count // parts, (part + 1) * blocks * count // parts):
            first, panel = unit // count * height, unit % count
            own = min(height, rows - first)
            for row in range(own):
                store(sums, row * _WIDTH, load(bias, panel * _WIDTH, _REGISTERS))
            pace = -(-_WIDTH // (own // _TILE + (own % _TILE + 1) // 2))
            for start in range(0, depth, _SLAB):
                slab, length = at(panels, (panel * depth + start) * _WIDTH), min(_SLAB, depth - start)
                row, ahead = 0, _SLAB * _WIDTH
                while row < own:
                    numbers, tile = at(inputs, ((first + row) * depth + start) * spread), at(sums, row * _WIDTH)
                    stride, stretch = depth * spread if own - row > 1 else 0, (slab, length, ahead, pace)
                    if own - row >= _TILE:
                        _add_tile(tile, tile_registers, numbers, stride, in_pairs, stretch)
                        row += _TILE
                    else:
                        _add_tile(tile, pair_registers, numbers, stride, in_pairs, stretch)
                        row += 2
                    ahead += length * pace
            for row in range(own):
                if gated:
                    gate, up = load(sums, row * _WIDTH, half), load(sums, row * _WIDTH + _WIDTH // 2, half)
                    store(output, ((first + row) * count + panel) * _WIDTH // 2, gate * sigmoid(gate) * up)
                else:
                    store(output, ((first + row) * count + panel) * _WIDTH, load(sums, row * _WIDTH, _REGISTERS))

    return multiply


@inlined
def _add_tile(sums: Floats, registers: int, numbers: Floats, stride: int, in_pairs: bool, stretch: Any) -> None:
    """Meanwhile it fetches its share of the next slab: from `ahead`, `pace` words for each of this one."""
    slab, length, ahead, pace = stretch
    totals = load(sums, 0, registers)
    for word in range(length):
        prefetch(slab, ahead + word * pace)
        pairs = load(slab, word * _WIDTH, _REGISTERS)
        if in_pairs:
            totals = add_outer(totals, pairs, at(numbers, word), stride, True)
        else:
            totals = add_outer(totals, lower(pairs), at(numbers, 2 * word), stride, False)
            totals = add_outer(totals, upper(pairs), at(numbers, 2 * word + 1), stride, False)
    store(sums, 0, totals)
