"""Finds out how a model's tokens meet, by running it with an attention that only takes notes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor

HOOKED = "harness_hooked"
"""The attention that calls the `attention_hook` which the model was called with."""

_PROBED = "harness_probed"
_HARMLESS = {"position_ids", "use_cache", "dropout", "is_causal", "output_router_logits", "sliding_window"}
_NO_SINK = -1e30


@dataclass(frozen=True)
class Layer:
    """One layer's causal attention."""

    heads: int
    key_heads: int
    size: int
    value_size: int
    dtype: torch.dtype
    scale: float
    window: int = 0  # how many tokens a token sees, itself included; 0 is all
    softcap: float = 0.0
    has_sinks: bool = False

    @property
    def group(self) -> int:
        return self.heads // self.key_heads

    @property
    def token_bytes(self) -> int:
        return self.key_heads * (self.size + self.value_size) * self.dtype.itemsize


@dataclass(frozen=True)
class _Mask:
    window: int | None  # None for any other pattern


def attention_layers(model: Any, context: int) -> list[tuple[Layer, Tensor]] | None:
    """Each layer, with its heads' sink logits. None unless tokens meet only in attention that `Layer` describes."""
    if not model.is_backend_compatible():
        return None
    layers = []

    def probe(query: Tensor, key: Tensor, value: Tensor, *, scaling: float | None = None, **extras: Any) -> Tensor:
        window, softcap, sinks = extras.pop("mask").window, extras.pop("softcap", None), extras.pop("s_aux", None)
        unknown = any(
            name not in _HARMLESS and extra is not None and extra is not False for name, extra in extras.items()
        )
        same_types = query.dtype == key.dtype == value.dtype
        if (
            window is None
            or unknown
            or not same_types
            or not all(_repeats(heads[0].transpose(0, 1)) for heads in (query, key, value))
        ):
            raise NotImplementedError
        heads, size = query.shape[1], query.shape[3]
        scale = size**-0.5 if scaling is None else float(scaling)
        window = window if window < context else 0
        layer = Layer(
            heads, key.shape[1], size, value.shape[3], key.dtype, scale, window, softcap or 0.0, sinks is not None
        )
        layers.append(
            (layer, torch.full((heads,), _NO_SINK, device=key.device) if sinks is None else sinks.detach().float())
        )
        return value.new_zeros(1, query.shape[2], heads, layer.value_size)

    tokens, positions = torch.tensor([[[3, 5, 4, 5]], [[0, 1, 0, 1]]], device=model.device)
    try:
        with _attending(model, _PROBED), torch.inference_mode():
            logits = model(
                input_ids=tokens,
                position_ids=positions,
                attention_mask=torch.ones_like(tokens),
                logits_to_keep=torch.arange(4, device=model.device),
                use_cache=False,
                attention_hook=probe,
            ).logits[0]
    except (NotImplementedError, TypeError, AttributeError):  # or it withholds the hook, or edits its masks
        return None
    return layers if layers and _repeats(logits) else None


def _repeats(by_token: Tensor) -> bool:
    """The probe attends to nothing, so its two equal tokens differ only by a recurrence, or by their index."""
    if len(by_token) != 4:
        return False
    one, other = by_token[1], by_token[3]
    return bool((one - other).abs().max() <= 4 * torch.finfo(one.dtype).eps * one.abs().max())


@contextmanager
def _attending(model: Any, implementation: str) -> Iterator[None]:
    own = model.config._attn_implementation
    model.set_attn_implementation(implementation)
    try:
        yield
    finally:
        model.set_attn_implementation(own)


def _attention(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Any,
    *,
    attention_hook: Callable[..., Tensor],
    **extras: Any,
) -> tuple[Tensor, None]:
    return attention_hook(query, key, value, mask=attention_mask, **extras), None


def _describe_mask(*, mask_function: Any, config: Any, device: Any, local_size: int | None = None, **_: Any) -> _Mask:
    tokens = torch.arange(4, device=device)
    is_causal = mask_function(tokens[0], tokens[0], tokens[2], tokens).tolist() == [True, True, True, False]
    is_chunked = local_size and local_size == getattr(config, "attention_chunk_size", None)
    return _Mask(local_size or 0 if is_causal and not is_chunked else None)


for _name in (HOOKED, _PROBED):
    transformers.AttentionInterface.register(_name, _attention)
transformers.AttentionMaskInterface.register(_PROBED, _describe_mask)
