"""Linear layers whose weights are stored once in oneDNN's own layout, not rearranged at every call."""

import torch
from torch import Tensor, nn

_TYPICAL_TOKENS = 32


class PackedLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _TYPICAL_TOKENS)
        self._bias = None if linear.bias is None else linear.bias.detach()
        self._multiply = torch.ops.mkldnn._linear_pointwise.default
        self._outputs = linear.out_features
        self.weight = torch.empty(0, dtype=linear.weight.dtype)  # some models ask a layer for its dtype

    def forward(self, inputs: Tensor) -> Tensor:
        if not inputs.numel():
            return inputs.new_empty(*inputs.shape[:-1], self._outputs)
        outputs: Tensor = self._multiply(inputs, self._packed, self._bias, "none", [], "")
        return outputs


def pack_linears(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear:
                setattr(parent, name, PackedLinear(child))
