"""Linear layers for the CPU: stored once in a kernel's own layout, and joined where they read the same input."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from .cpu_linear import halved_product

_TYPICAL_TOKENS = 32
_SIBLINGS = (("q_proj", "k_proj", "v_proj"), ("gate_proj", "up_proj"))


class Product:
    """One multiplication for several layers. The first to be called computes the outputs of all."""

    def __init__(self, linears: list[nn.Linear]) -> None:
        weight = torch.cat([linear.weight.detach() for linear in linears])
        bias = None if linears[0].bias is None else torch.cat([linear.bias.detach() for linear in linears])
        self._multiply = halved_product(weight, bias) or _onednn_product(weight, bias)
        self._widths = [linear.out_features for linear in linears]
        self._inputs: Tensor | None = None
        self._unclaimed: dict[int, Tensor] = {}

    def output(self, index: int, inputs: Tensor) -> Tensor:
        if not inputs.numel():
            return inputs.new_empty(*inputs.shape[:-1], self._widths[index])
        if inputs is not self._inputs or index not in self._unclaimed:
            self._unclaimed = dict(enumerate(self._multiply(inputs).split_with_sizes(self._widths, -1)))
        self._inputs = inputs if len(self._unclaimed) > 1 else None
        return self._unclaimed.pop(index)


class PackedLinear(nn.Module):
    def __init__(self, product: Product, index: int, dtype: torch.dtype) -> None:
        super().__init__()
        self._product, self._index = product, index
        self.weight = torch.empty(0, dtype=dtype)  # some models ask a layer for its dtype

    def forward(self, inputs: Tensor) -> Tensor:
        return self._product.output(self._index, inputs)


def pack_linears(model: nn.Module) -> None:
    for parent in [module for module in model.modules() if type(module) is not nn.Linear]:
        linears = {name: child for name, child in parent.named_children() if type(child) is nn.Linear}
        for names in [*_SIBLINGS, *((name,) for name in linears)]:
            if all(name in linears for name in names) and _alike([linears[name] for name in names]):
                product = Product([linears[name] for name in names])
                for index, name in enumerate(names):
                    setattr(parent, name, PackedLinear(product, index, linears.pop(name).weight.dtype))
    for parameter in model.parameters():  # the last of these would keep the whole checkpoint mapped
        parameter.data = parameter.data.clone()


def _onednn_product(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_TOKENS)
    return lambda inputs: torch.ops.mkldnn._linear_pointwise.default(inputs, packed, bias, "none", [], "")


def _alike(linears: list[nn.Linear]) -> bool:
    return len({(linear.in_features, linear.bias is None) for linear in linears}) == 1
