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
        each_head = torch.arange(heads, device=device)

        # The query heads that share a key head become extra queries of that head.
        folded = each_head.view(-1, group).T.flatten()
        self._queries = (sent(spans.visitors)[:, None] * heads + folded).flatten()
        tables = (spans.bounds * group, np.append(spans.slots, 0), spans.lengths)
        self._bounds, self._starts, self._lengths = (sent(table, torch.int32) for table in tables)
        self._longest = int(np.diff(spans.bounds).max(initial=0)) * group, int(spans.lengths.max(initial=0))
        self._long_tokens, self._long_bounds = sent(spans.long_tokens), sent(spans.long_bounds, torch.int32)
        self._longest_piece = int(batch.counts.max())

        # Results are numbered: the visits, then the long pieces' own, then the sinks, then one that has no weight.
        counts = spans.counts.copy()
        table = np.full((len(counts), int(counts.max()) + 2), visits + longs + 1)
        table[spans.visitors, spans.ranks] = np.arange(visits)
        table[spans.long_tokens, counts[spans.long_tokens]] = visits + np.arange(longs)
        table[:, -1] = visits + longs
        counts[spans.long_tokens] += 1
        results, head = sent(table)[:, None], each_head[:, None]
        in_visits = (head // group * visits + results) * group + head % group
        in_longs = visits * heads + head * longs + results - visits
        self._sums = in_visits.where(results < visits, in_longs.where(results < visits + longs, results * heads + head))
        rows = results * heads + (head % group * layer.key_heads + head // group).where(results < visits, head)

        # A bag is the results of one token's head. On the device, since there are `heads` times as many as visits.
        sizes, total = sent(counts).repeat_interleave(heads), int(counts.sum()) * heads
        self._bags = sizes.cumsum(0) - sizes
        bags = torch.repeat_interleave(sizes, output_size=total)
        self._weighted = bags * table.shape[1] + torch.arange(total, device=device) - self._bags[bags]
        self._rows = rows.flatten()[self._weighted]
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
        entries = torch.cat([key, value], 2)
        cache.index_copy_(1, self._slots, entries)
        results = []
        if len(self._queries):
            queries = (
                by_token.reshape(-1, layer.size).index_select(0, self._queries).view(-1, layer.key_heads, layer.size)
            )
            tables = self._bounds, self._starts, *self._longest
            results.append(
                flash(queries, cache.transpose(0, 1), *tables, False, scale=layer.scale, seqused_k=self._lengths)
            )
        if len(self._long_tokens):
            own = (heads.index_select(0, self._long_tokens) for heads in (by_token, entries.transpose(0, 1)))
            tables = self._long_bounds, self._long_bounds, self._longest_piece, self._longest_piece
            window = {"window_size_left": layer.window - 1, "window_size_right": 0} if layer.window else {}
            results.append(flash(*own, *tables, True, scale=layer.scale, **window))
        outputs, sums = zip(*results, strict=True)
        weights = torch.cat([*sums, sinks, self._no_weight]).take(self._sums).softmax(2).take(self._weighted)
        merged = torch.nn.functional.embedding_bag(
            self._rows,
            torch.cat(outputs) if len(outputs) > 1 else outputs[0],
            self._bags,
            mode="sum",
            per_sample_weights=weights.to(layer.dtype),
        )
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
    """The outputs in the order [queries, heads], and their log-sum-exps in the order [heads, queries]."""
    output, sums, *_ = torch.ops.aten._flash_attention_forward.default(
        queries, *entries.chunk(2, 2), bounds, starts, most, longest, 0.0, causal, False, **options
    )
    return output.flatten(0, 1), sums.flatten()
