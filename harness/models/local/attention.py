"""What every kind of attention over the slot cache offers, and the kind that serves any layer on any device."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
import torch
from torch import Tensor

from .architecture import Layer
from .batch import Batch

_LEAST_SHARED = 64  # tokens in common that make two pieces one family
_SMALL_MASK = 1 << 17  # queries times keys, up to which a family also takes unrelated pieces
_LARGEST_MASK = 1 << 24  # and beyond which it takes none
_LARGEST_SCORES = 1 << 26


class Attention(Protocol):
    """Planned once for a step, and called for each layer of its shape."""

    name: ClassVar[str]

    def __init__(self, batch: Batch, layer: Layer, device: torch.device) -> None: ...

    @staticmethod
    def serves(layer: Layer, device: torch.device) -> bool: ...

    def __call__(self, cache: Tensor, query: Tensor, key: Tensor, value: Tensor, sinks: Tensor) -> Tensor:
        """From [heads, tokens, size] to [tokens, heads, value size].

        First writes each token's key and value to the layer's cache, [key heads, slots, size + value size].
        """


@dataclass(frozen=True)
class _Family:
    tokens: slice
    slots: Tensor  # all that its pieces see, each once
    mask: Tensor  # [tokens * group, slots]


class MaskedAttention:
    """One call for each family of pieces, on a copy of its slots."""

    name: ClassVar[str] = "masked"

    def __init__(self, batch: Batch, layer: Layer, device: torch.device) -> None:
        self._layer, self._device = layer, device
        self._slots = torch.from_numpy(batch.slots).to(device, torch.long)
        self._families = [self._family(batch, members) for members in _relatives(batch)]

    @staticmethod
    def serves(layer: Layer, device: torch.device) -> bool:
        return True

    def __call__(self, cache: Tensor, query: Tensor, key: Tensor, value: Tensor, sinks: Tensor) -> Tensor:
        layer = self._layer
        cache.index_copy_(1, self._slots, torch.cat([key, value], 2))
        # The query heads that share a key head become extra queries of that head.
        queries = torch.unflatten(query, 0, (-1, layer.group)).transpose(1, 2)
        outputs = []
        for family in self._families:
            keys, values = cache.index_select(1, family.slots).split_with_sizes([layer.size, layer.value_size], 2)
            outputs.append(self._attend(queries[:, family.tokens].flatten(1, 2), keys, values, family.mask, sinks))
        return torch.unflatten(torch.cat(outputs, 1), 1, (-1, layer.group)).transpose(0, 1).flatten(1, 2)

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, sinks: Tensor) -> Tensor:
        layer = self._layer
        if not (layer.softcap or layer.has_sinks):
            fused = torch.nn.functional.scaled_dot_product_attention
            return fused(queries[None], keys[None], values[None], mask, scale=layer.scale)[0]
        rows, outputs = layer.group * max(1, _LARGEST_SCORES // (layer.heads * keys.shape[1])), []
        for some, hidden in zip(torch.split(queries, rows, 1), torch.split(mask, rows), strict=True):
            scores = (some @ keys.mT).float() * layer.scale
            scores = ((scores / layer.softcap).tanh() * layer.softcap if layer.softcap else scores) + hidden
            sunk = sinks.view(-1, layer.group, 1).repeat(1, some.shape[1] // layer.group, 1)
            outputs.append(torch.cat([scores, sunk], 2).softmax(2)[..., :-1].to(values.dtype) @ values)
        return torch.cat(outputs, 1)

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
        tokens = slice(batch.firsts[members.start], batch.firsts[members[-1]] + batch.counts[members[-1]])
        keyed, asking = np.concatenate(places), batch.positions[tokens, None]
        seen = on_path[batch.owners[tokens] - members.start] & (keyed <= asking)
        if self._layer.window:
            seen &= keyed > asking - self._layer.window
        visible = torch.from_numpy(seen).to(self._device).repeat_interleave(self._layer.group, 0)
        mask = torch.zeros_like(visible, dtype=self._layer.dtype).masked_fill_(~visible, -torch.inf)
        return _Family(tokens, torch.from_numpy(np.concatenate(slots)).to(self._device), mask)


def _relatives(batch: Batch) -> list[range]:
    starts, queries, keys = [], 0, 0
    for index, (piece, shared) in enumerate(zip(batch.pieces, batch.shared, strict=True)):
        queries, keys = queries + len(piece.tokens), keys + len(piece.slots) - shared
        if not index or queries * keys > (_SMALL_MASK if shared < _LEAST_SHARED else _LARGEST_MASK):
            starts.append(index)
            queries, keys = len(piece.tokens), len(piece.slots)
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(batch.pieces)], strict=True)]
