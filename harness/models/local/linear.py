"""Linear layers: stored once in a kernel's own layout, and joined where they read the same input."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from . import hardware

Product = Callable[[Tensor], Tensor]

_TYPICAL_TOKENS = 32


def product_of(linears: list[nn.Linear], dtype: torch.dtype, gated: bool = False) -> Product:
    """Their outputs side by side or, if `gated`, silu of the first times the second. It takes their weights away."""
    weights = [linear.weight.detach() for linear in linears]
    dtype = torch.promote_types(weights[0].dtype, dtype)  # a model may keep some layers in float32
    bias = None if linears[0].bias is None else torch.cat([linear.bias.detach() for linear in linears]).to(dtype)
    for linear in linears:  # some models ask a layer's weight for its dtype
        linear.weight = nn.Parameter(weights[0].new_empty(0, dtype=dtype))
    if weights[0].is_cpu and not hardware.has_matrix_unit(dtype):
        from .cpu.product import PanelProduct

        if all(PanelProduct.serves(weight, dtype) for weight in weights):
            return PanelProduct(weights, bias, dtype, gated)
    if gated:  # joined, their halves would not be contiguous, which slows the two steps that follow
        gate, up = (_library_product(weight.to(dtype), None) for weight in weights)
        return lambda inputs: nn.functional.silu(gate(inputs), inplace=True).mul_(up(inputs))
    return _library_product((torch.cat(weights) if len(weights) > 1 else weights[0]).to(dtype), bias)


def _library_product(weight: Tensor, bias: Tensor | None) -> Product:
    if not (weight.is_cpu and hardware.packs_with_onednn(weight.dtype)):
        return partial(nn.functional.linear, weight=weight, bias=bias)
    packed, outputs = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_TOKENS), len(weight)

    def multiply(inputs: Tensor) -> Tensor:
        if not inputs.numel():
            return inputs.new_empty(*inputs.shape[:-1], outputs)
        product: Tensor = torch.ops.mkldnn._linear_pointwise.default(inputs, packed, bias, "none", [], "")
        return product

    return multiply


class Siblings:
    """One multiplication for several layers. The first to be called computes the outputs of all."""

    def __init__(self, linears: list[nn.Linear], dtype: torch.dtype) -> None:
        self._product = product_of(linears, dtype)
        self._widths = [linear.out_features for linear in linears]
        self._inputs: Tensor | None = None
        self._unclaimed: dict[int, Tensor] = {}

    def output(self, index: int, inputs: Tensor) -> Tensor:
        if inputs is not self._inputs or index not in self._unclaimed:
            self._unclaimed = dict(enumerate(self._product(inputs).split_with_sizes(self._widths, -1)))
        self._inputs = inputs if len(self._unclaimed) > 1 else None
        return self._unclaimed.pop(index)
