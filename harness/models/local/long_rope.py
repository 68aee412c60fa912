"""LongRoPE, as in Phi: once a sequence outgrows its first context, all of its positions are encoded another way."""

from typing import Any

import torch
from torch import Tensor, nn


def rope_switch(model: Any) -> int | None:
    """The longest sequence that is encoded the first way, or None if length makes no difference."""
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    return rope["original_max_position_embeddings"] if rope.get("rope_type") == "longrope" else None


class RopeByToken(nn.Module):
    """The model's own module goes by the highest position that it is given, and a batch holds many sequences."""

    def __init__(self, rope: nn.Module, switch: int, is_long: Tensor) -> None:
        super().__init__()
        self._rope, self._switch, self._is_long = rope, switch, is_long

    def forward(self, hidden: Tensor, position_ids: Tensor) -> tuple[Tensor, ...]:
        short = self._rope(hidden, position_ids.clamp(max=self._switch - 1))
        long = self._rope(hidden, nn.functional.pad(position_ids, (0, 1), value=self._switch))
        is_long = self._is_long[: position_ids.shape[1], None]
        return tuple(torch.where(is_long, late[:, :-1], early) for early, late in zip(short, long, strict=True))
