"""Gives a model's modules faster ways to compute what they already do."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any
from unittest import mock

import torch
import transformers
from torch import Tensor, nn
from transformers.activations import SiLUActivation
from transformers.models.llama.modeling_llama import LlamaMLP, LlamaRMSNorm

from .linear import Siblings, product_of
from .rotation import fuse_rotation

_SIBLINGS = (("q_proj", "k_proj", "v_proj"), ("gate_proj", "up_proj"))
# Models call these, but may read the weights of others, such as a router's.
_CALLED = (
    *("q_proj", "k_proj", "v_proj", "qkv_proj", "query_key_value", "o_proj", "in_proj", "in_proj_qkv", "out_proj"),
    *("gate_proj", "up_proj", "gate_up_proj", "down_proj", "w1", "w2", "w3", "fc1", "fc2"),
    *("dense", "dense_h_to_4h", "dense_4h_to_h"),
)


def reading_as_stored() -> AbstractContextManager[Any]:
    """While it lasts, `from_pretrained` leaves the large weights in the checkpoint's dtype, for `fuse` to convert.

    A float32 copy of them all would take twice the checkpoint's memory.
    """
    usual = transformers.PreTrainedModel._get_dtype_plan

    def plan(model: Any, dtype: torch.dtype) -> dict[str, torch.dtype | None]:
        large = (name for name, module in model.named_modules() if isinstance(module, nn.Linear | nn.Embedding))
        return dict.fromkeys(f"^{name}.weight$" for name in large) if dtype == torch.float32 else usual(model, dtype)

    return mock.patch.object(transformers.PreTrainedModel, "_get_dtype_plan", plan)


def fuse(model: Any, dtype: torch.dtype) -> None:
    for module in list(model.modules()):
        _fuse_module(module, dtype)
    if model.device.type == "cpu":
        _fuse_vocabulary(model, dtype)
    fuse_rotation(model)
    for parameter in model.parameters():  # on a CPU, the last of them would keep the whole checkpoint mapped
        wider = torch.promote_types(parameter.dtype, dtype) if parameter.is_floating_point() else parameter.dtype
        parameter.data = parameter.data.to(wider, copy=parameter.is_cpu and parameter.dim() < 3)


def _fuse_module(module: Any, dtype: torch.dtype) -> None:
    linears = {name: child for name, child in module.named_children() if type(child) is nn.Linear}
    if _runs_the_code_of(LlamaRMSNorm, module):
        _fuse_norm(module, dtype)
    elif is_plain_mlp(module) and _is_plain_silu(module, linears):
        gated = product_of([linears.pop("gate_proj"), linears.pop("up_proj")], dtype, gated=True)
        module.forward = lambda inputs: module.down_proj(gated(inputs))
    for names in _SIBLINGS:
        if all(name in linears for name in names) and _alike([linears[name] for name in names]):
            siblings = Siblings([linears[name] for name in names], dtype)
            for index, name in enumerate(names):
                linears.pop(name).forward = partial(siblings.output, index)  # type: ignore[method-assign]
    for name in linears.keys() & _CALLED:
        linears[name].forward = product_of([linears[name]], dtype)  # type: ignore[method-assign, assignment]


def is_plain_mlp(module: nn.Module | None) -> bool:
    return module is not None and _runs_the_code_of(LlamaMLP, module)


def _runs_the_code_of(kind: type[nn.Module], module: nn.Module) -> bool:
    """Transformers copies a module's code into every model that uses it."""
    ours, theirs = (getattr(each.forward, "__code__", None) for each in (kind, type(module)))
    return all(getattr(ours, part) == getattr(theirs, part, None) for part in ("co_code", "co_names", "co_consts"))


def _is_plain_silu(mlp: Any, linears: dict[str, nn.Linear]) -> bool:
    unbiased = all(name in linears and linears[name].bias is None for name in ("gate_proj", "up_proj"))
    return unbiased and isinstance(mlp.act_fn, nn.SiLU | SiLUActivation)


def _alike(linears: list[nn.Linear]) -> bool:
    return len({(linear.in_features, linear.bias is None) for linear in linears}) == 1


def _fuse_norm(norm: Any, dtype: torch.dtype) -> None:
    own, gain, epsilon = norm.forward, norm.weight, norm.variance_epsilon
    fused: Callable[[Tensor], Tensor]
    if gain.is_cpu:
        from .cpu import pointwise

        fused = partial(pointwise.normalise, gain=gain, epsilon=epsilon) if pointwise.fits(len(gain), gain) else own
    else:
        fused = partial(nn.functional.rms_norm, normalized_shape=gain.shape, weight=gain, eps=epsilon)
    if gain.dim() == 1 and gain.dtype == dtype:
        norm.forward = lambda inputs: (fused if (inputs.dtype, inputs.shape[-1]) == (dtype, len(gain)) else own)(inputs)


def _fuse_vocabulary(model: Any, dtype: torch.dtype) -> None:
    """The embedding stays as stored or, where it is tied to the head, lives in the head's layout alone."""
    embedding, head = model.get_input_embeddings(), model.get_output_embeddings()
    if type(head) is not nn.Linear or not isinstance(embedding, nn.Embedding):
        return
    tied = head.weight is embedding.weight
    head.forward = product = product_of([head], dtype)  # type: ignore[method-assign, assignment]
    if model.config.get_text_config() is not model.config:  # a model of several media may read rows itself
        return
    rows_of = (tied and getattr(product, "rows", None)) or embedding.weight.detach().clone().__getitem__
    embedding.weight, embedding.padding_idx = nn.Parameter(torch.empty(0, dtype=dtype)), None

    def load_rows(_: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        embedding.weight.data = rows_of(inputs[0].flatten()).to(dtype)
        return torch.arange(inputs[0].numel()).view(inputs[0].shape)

    embedding.register_forward_pre_hook(load_rows)
