"""FlashAttention over the slot cache, read in place.

Each span is attended to apart, by all the tokens that see it, and a token's results are merged by their log-sum-exp.
"""

from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..architecture import Layer
from ..batch import Batch
from .spans import Spans

_TILE = 128  # queries that FlashAttention takes through a span at once


class SpanAttention:
    name: ClassVar[str] = "flash"

    def __init__(self, batch: Batch, layer: Layer, device: torch.device) -> None:
        def sent(table: NDArray[Any], dtype: torch.dtype = torch.long) -> Tensor:
            return torch.from_numpy(table).to(device, dtype)

        self._layer, self._slots = layer, sent(batch.slots)
        spans, heads, group = Spans(batch, layer.window, max(1, _TILE // layer.group)), layer.heads, layer.group
        visits, longs = len(spans.visitors), len(spans.long_tokens)

        # The query heads that share a key head become extra queries of that head.
        self._queries = sent((spans.visitors * layer.key_heads + np.arange(layer.key_heads)[:, None]).ravel())
        tables = (spans.bounds * group, np.append(spans.slots, 0), spans.lengths)
        self._bounds, self._starts, self._lengths = (sent(table, torch.int32) for table in tables)
        self._longest = int(np.diff(spans.bounds).max(initial=0)) * group, int(spans.lengths.max(initial=0))
        self._long_tokens, self._long_bounds = sent(spans.long_tokens), sent(spans.long_bounds, torch.int32)
        self._longest_piece = int(np.diff(spans.long_bounds).max(initial=0))

        # Results are numbered: the visits, then the long pieces' own, then the sinks, then one that has no weight.
        counts = spans.counts.copy()
        table = np.full((len(counts), int(counts.max()) + 2), visits + longs + 1)
        table[spans.visitors, spans.ranks] = np.arange(visits)
        table[spans.long_tokens, counts[spans.long_tokens]] = visits + np.arange(longs)
        table[:, -1] = visits + longs
        counts[spans.long_tokens] += 1
        sizes = counts.repeat(heads)  # a bag is the results of one token's head
        results, head, self._bags = sent(table)[:, None], np.arange(heads), sent(sizes.cumsum() - sizes)
        # Where a result lies among the log-sum-exps, and among the outputs, is linear in its number.
        first = visits * heads
        by_visit = head // group * visits * group + head % group
        offsets = sent(np.stack([by_visit, first + head * longs - visits, head]))[..., None]
        in_visits, in_order, are_visits = offsets[0] + results * group, offsets[2] + results * heads, results < visits
        self._sums = in_visits.where(are_visits, (offsets[1] + results).where(results < visits + longs, in_order))
        is_result = (results < visits + longs).expand_as(self._sums).flatten()
        self._weighted = is_result.nonzero_static(size=int(sizes.sum()))[:, 0]
        self._rows = in_visits.where(are_visits, in_order).take(self._weighted)
        self._no_weight = torch.full((heads,), -torch.inf, device=device)

    @staticmethod
    def serves(layer: Layer, device: torch.device) -> bool:
        if device.type != "cuda" or layer.softcap or layer.size != layer.value_size or layer.size % 8:
            return False
        heads = torch.empty(1, 1, 1, layer.size, dtype=layer.dtype, device=device)
        asked = torch.backends.cuda.SDPAParams(heads, heads, heads, None, 0.0, False, False)
        return torch.version.hip is None and torch.backends.cuda.can_use_flash_attention(asked)

    def __call__(self, cache: Tensor, query: Tensor, key: Tensor, value: Tensor, sinks: Tensor) -> Tensor:
        layer, by_token = self._layer, query.transpose(0, 1)
        entries = torch.cat([key.transpose(0, 1), value.transpose(0, 1)], 2)
        cache = cache.transpose(0, 1).index_copy_(0, self._slots, entries)
        outputs, sums = [], []
        if self._longest[0]:
            queries = by_token.reshape(-1, layer.group * layer.size).index_select(0, self._queries)
            folded, tables = queries.view(layer.key_heads, -1, layer.size).transpose(0, 1), (self._bounds, self._starts)
            output, summed = flash(
                folded, cache, *tables, *self._longest, False, scale=layer.scale, seqused_k=self._lengths
            )
            outputs.append(output.transpose(0, 1).reshape(-1, layer.size))
            sums.append(summed)
        if self._longest_piece:
            queries, own = (heads.index_select(0, self._long_tokens) for heads in (by_token, entries))
            bounds, longest = self._long_bounds, self._longest_piece
            window = {"window_size_left": layer.window - 1, "window_size_right": 0} if layer.window else {}
            output, summed = flash(queries, own, bounds, bounds, longest, longest, True, scale=layer.scale, **window)
            outputs.append(output.reshape(-1, layer.size))
            sums.append(summed)
        weights = torch.cat([*sums, sinks, self._no_weight]).take(self._sums).softmax(2).take(self._weighted)
        results = torch.cat(outputs) if len(outputs) > 1 else outputs[0]
        merged, *_ = torch.embedding_bag(results, self._rows, self._bags, False, 0, False, weights.to(layer.dtype))
        return merged.view(by_token.shape)


def flash(
    queries: Tensor,
    entries: Tensor,
    bounds: Tensor,
    starts: Tensor,
    most: int,
    longest: int,
    causal: bool,
    **options: Any,
) -> tuple[Tensor, Tensor]:
    """The outputs, [queries, heads, size], and their log-sum-exps, flat from [heads, queries]."""
    output, sums, *_ = torch.ops.aten._flash_attention_forward.default(
        queries, *entries.chunk(2, 2), bounds, starts, most, longest, 0.0, causal, False, **options
    )
    return output, sums.flatten()
