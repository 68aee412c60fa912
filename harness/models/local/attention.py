"""Attention over the slot cache with torch's own operators, for any device."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from .batch import Batch

_LEAST_SHARED = 64  # tokens in common that make two pieces one family
_LARGEST_MASK = 1 << 24  # queries times keys, beyond which a family takes no more pieces


@dataclass(frozen=True)
class _Family:
    tokens: slice
    slots: Tensor  # all that its pieces see, each once
    mask: Tensor  # [tokens * group, slots]


class MaskedAttention:
    """One call for each family of pieces, which reads their common prefix once."""

    def __init__(self, batch: Batch, cache: Tensor, group: int) -> None:
        self._cache, self._group = cache, group
        self._slots = torch.from_numpy(batch.slots).to(cache.device, torch.long)
        self._families = [self._family(batch, members) for members in _relatives(batch)]

    def __call__(self, layer: int, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        """From [heads, tokens, size] to [tokens, heads, size]."""
        cache = self._cache[layer]
        cache.index_copy_(1, self._slots, torch.stack([key, value], 2))
        # The query heads that share a key head become extra queries of that head.
        queries = torch.unflatten(query, 0, (-1, self._group)).transpose(1, 2)
        outputs = []
        for family in self._families:
            keys, values = cache.index_select(1, family.slots)[None].unbind(3)
            own = queries[None, :, family.tokens].flatten(2, 3)
            outputs.append(
                torch.nn.functional.scaled_dot_product_attention(own, keys, values, family.mask, scale=scale)
            )
        return torch.unflatten(torch.cat(outputs, 2)[0], 1, (-1, self._group)).transpose(0, 1).flatten(1, 2)

    def _family(self, batch: Batch, members: range) -> _Family:
        slots, places = [], []
        columns = [np.empty(0, int)]  # for each piece, where its slots lie among the family's
        width = 0
        for index in members:
            shared = batch.shared[index] if index > members.start else 0
            slots.append(batch.pieces[index].slots[shared:])
            places.append(np.arange(shared, shared + len(slots[-1])))
            columns.append(np.concatenate([columns[-1][:shared], np.arange(width, width + len(slots[-1]))]))
            width += len(slots[-1])
        on_path = np.zeros((len(members), width), bool)
        for row, own in zip(on_path, columns[1:], strict=True):
            row[own] = True
        tokens = slice(batch.ends[members.start - 1] if members.start else 0, batch.ends[members[-1]])
        seen = on_path[batch.owners[tokens] - members.start] & (np.concatenate(places) <= batch.positions[tokens, None])
        visible = torch.from_numpy(seen).to(self._cache.device).repeat_interleave(self._group, 0)
        mask = self._cache.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)
        return _Family(tokens, torch.from_numpy(np.concatenate(slots)).to(self._cache.device), mask)


def _relatives(batch: Batch) -> list[range]:
    starts, queries, keys = [], 0, 0
    for index, (piece, shared) in enumerate(zip(batch.pieces, batch.shared, strict=True)):
        queries, keys = queries + len(piece.tokens), keys + len(piece.slots) - shared
        if shared < _LEAST_SHARED or queries * keys > _LARGEST_MASK:
            starts.append(index)
            queries, keys = len(piece.tokens), len(piece.slots)
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(batch.pieces)], strict=True)]
