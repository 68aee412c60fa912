"""Rotary positions in one pass over the heads, where Transformers makes five."""

import sys
from contextlib import suppress
from typing import Any
from unittest import mock

import torch
from torch import Tensor


def fuse_rotation(model: Any) -> None:
    """The rotation is a function of the model's Python module, so it is replaced only while this model runs."""
    source = sys.modules[type(model.base_model).__module__]
    own: Any = getattr(source, "apply_rotary_pos_emb", None)
    fused = _by_kernel if model.device.type == "cpu" else _ByMatrix()

    def rotate(*tensors: Tensor, **options: Any) -> Any:
        return (not options and len(tensors) == 4 and _is_one_sequence(*tensors) and fused(*tensors)) or own(
            *tensors, **options
        )

    heads, cos, sin = torch.randn(3, 1, 3, 64, generator=torch.Generator().manual_seed(0))
    with suppress(TypeError, ValueError, RuntimeError):  # another function of the same name
        if torch.equal(own(heads[None], heads[None], cos, sin)[1][0], heads * cos + _turned(heads) * sin):
            model.base_model.forward = mock.patch.object(source, "apply_rotary_pos_emb", rotate)(
                model.base_model.forward
            )


def _turned(heads: Tensor) -> Tensor:
    first, second = heads.chunk(2, -1)
    return torch.cat([-second, first], -1)


def _is_one_sequence(query: Tensor, key: Tensor, cos: Tensor, sin: Tensor) -> bool:
    return all(
        heads.dtype == cos.dtype and cos.shape == sin.shape == (1, *heads.shape[2:]) and heads.shape[0] == 1
        for heads in (query, key)
    )


def _by_kernel(query: Tensor, key: Tensor, cos: Tensor, sin: Tensor) -> tuple[Tensor, ...] | None:
    from .cpu import pointwise

    if not pointwise.fits(query.shape[3] / 2, query):
        return None
    return tuple(pointwise.rotate(heads, cos.contiguous(), sin.contiguous()) for heads in (query, key))


class _ByMatrix:
    """On a GPU, a product with each token's matrix is the one kernel of torch's that does it. The layers share them."""

    _made: tuple[Tensor, Tensor] | None = None

    def __call__(self, query: Tensor, key: Tensor, cos: Tensor, sin: Tensor) -> tuple[Tensor, ...]:
        if self._made is None or self._made[0] is not cos:
            identity = torch.eye(cos.shape[2], dtype=cos.dtype, device=cos.device)
            self._made = cos, torch.addcmul(identity * cos[0, :, None], _turned(identity), sin[0, :, None])
        return tuple(torch.bmm(heads[0].transpose(0, 1), self._made[1]).transpose(0, 1)[None] for heads in (query, key))
