"""Runs a Transformers model on a flat batch, with our attention and cache in place of its own."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor

from .attention import MaskedAttention
from .batch import Batch
from .cpu_attention import KernelAttention, build_kernel
from .row import Piece

Attend = Callable[[int, Tensor, Tensor, Tensor, float], Tensor]
_NAME = "harness_slots"
_HARMLESS = {"position_ids", "use_cache", "dropout", "is_causal", "output_router_logits", "sliding_window"}


@dataclass(frozen=True)
class Shape:
    layers: int
    heads: int
    key_heads: int
    size: int
    dtype: torch.dtype

    @property
    def token_bytes(self) -> int:
        return self.layers * self.key_heads * 2 * self.size * self.dtype.itemsize


class Runner:
    def __init__(self, model: Any, shape: Shape, capacity: int) -> None:
        model.set_attn_implementation(_NAME)
        self._model, self._group = model, shape.heads // shape.key_heads
        self._device = model.device
        self._cache = torch.empty(
            (shape.layers, shape.key_heads, capacity, 2, shape.size), dtype=shape.dtype, device=self._device
        )
        self.kernel = build_kernel(shape.size, shape.dtype) if self._cache.is_cpu else None

    def __call__(self, pieces: list[Piece]) -> list[Tensor]:
        batch = Batch(pieces)
        attend: Attend = (
            KernelAttention(self.kernel, batch, self._cache, self._group)
            if self.kernel
            else MaskedAttention(batch, self._cache, self._group)
        )
        layers = itertools.count()

        def hook(query: Tensor, key: Tensor, value: Tensor, scale: float, _: dict[str, Any]) -> Tensor:
            return attend(next(layers), query[0], key[0], value[0], scale)[None]

        logits = self._model(
            input_ids=torch.tensor([batch.tokens], device=self._device),
            position_ids=torch.from_numpy(batch.positions)[None].to(self._device),
            logits_to_keep=torch.tensor(batch.wanted, dtype=torch.long, device=self._device),
            use_cache=False,
            slot_hook=hook,
        ).logits[0]
        by_piece = dict(zip(batch.pieces, logits.split([piece.logits for piece in batch.pieces]), strict=True))
        return [by_piece[piece] for piece in pieces]


def attention_shape(model: Any, context: int) -> Shape | None:
    """None unless tokens meet only in full causal attention, of one shape in every layer."""
    config = model.config.get_text_config()
    window = getattr(config, "sliding_window", None)
    windowless = not window or window >= context
    kinds = set(getattr(config, "layer_types", None) or ["full_attention" if windowless else "sliding_attention"])
    rope = str(getattr(config, "rope_parameters", ""))
    if (
        not model.is_backend_compatible()
        or kinds - {"full_attention", "sliding_attention" if windowless else ""}
        or "dynamic" in rope  # these two change a position's encoding as the sequence grows
        or "longrope" in rope
    ):
        return None

    shapes: list[Shape | None] = []

    def probe(query: Tensor, key: Tensor, value: Tensor, _: float, extras: dict[str, Any]) -> Tensor:
        usual = key.shape == value.shape and query.dtype == key.dtype == value.dtype
        usual &= all(name in _HARMLESS or extra is None or extra is False for name, extra in extras.items())
        shape = Shape(config.num_hidden_layers, query.shape[1], key.shape[1], key.shape[3], key.dtype)
        shapes.append(shape if usual else None)
        return value.new_zeros(1, query.shape[2], query.shape[1], value.shape[3])

    def logits_after(first: int) -> Tensor:
        tokens = torch.tensor([[first, 5]], device=model.device)
        logits: Tensor = model(input_ids=tokens, use_cache=False, slot_hook=probe).logits[0, -1]
        return logits

    own_attention = model.config._attn_implementation
    model.set_attn_implementation(_NAME)
    try:
        with torch.inference_mode():
            one, other = logits_after(3), logits_after(4)
    except TypeError:  # the model does not hand keyword arguments down to its attention
        return None
    finally:
        model.set_attn_implementation(own_attention)
    # The probe attends to nothing, so any trace of the first token came through a recurrence or convolution.
    isolated = (one - other).abs().max() <= 4 * torch.finfo(one.dtype).eps * one.abs().max()
    return shapes[0] if isolated and len(shapes) == 2 * config.num_hidden_layers and len(set(shapes)) == 1 else None


def _attention(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    slot_hook: Callable[..., Tensor],
    scaling: float | None = None,
    **extras: Any,
) -> tuple[Tensor, None]:
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    return slot_hook(query, key, value, scale, extras | {"attention_mask": attention_mask}), None


transformers.AttentionInterface.register(_NAME, _attention)
