"""Replays a model's body as CUDA graphs, because launching its kernels from Python takes longer than running them.

Attention's shapes change at every step, so it stays outside: one graph runs from each attention to the next.
"""

import bisect
import gc
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..architecture import Layer

SIZES = (16, 32, *range(64, 512, 64), *range(512, 1025, 128))  # in tokens; a larger step keeps the device busy anyway


@dataclass(frozen=True)
class _Recording:
    graphs: list[torch.cuda.CUDAGraph]
    output: Any


class GraphedBody:
    """Stands in for the `forward` of a base model. All the sizes share their inputs, outputs and working memory."""

    def __init__(self, forward: Callable[..., Any], layers: list[Layer], device: torch.device) -> None:
        self._forward, self._layers = forward, layers
        self._tokens, self._positions = torch.zeros(2, 1, SIZES[-1], dtype=torch.long, device=device)
        self._buffers = {layer: _attention_buffers(layer, device) for layer in set(layers)}
        self._recordings: dict[int, _Recording] = {}

    def record(self) -> bool:
        """False for a model that reads a value back in mid-step, as some mixtures of experts do."""
        stream, pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()  # type: ignore[no-untyped-call]
        gc.collect()  # freeing an older graph would break a recording
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream), torch.inference_mode():
            self._hidden = torch.empty_like(self._run(SIZES[-1], lambda: None).last_hidden_state)
            if self._waits_for_device():
                return False
            for size in reversed(SIZES):
                self._recordings[size] = self._record(size, pool)
        torch.cuda.synchronize()
        return True

    def __call__(self, *given: Any, **options: Any) -> Any:
        tokens, positions, attend = options.get("input_ids"), options["position_ids"], options["attention_hook"]
        count = positions.shape[1]
        if tokens is None or count > SIZES[-1]:
            return self._forward(*given, **options)
        recording = self._recordings[SIZES[bisect.bisect_left(SIZES, count)]]
        self._tokens[:, :count], self._positions[:, :count] = tokens, positions
        in_use = {layer: [buffer[:, :count] for buffer in buffers] for layer, buffers in self._buffers.items()}
        inputs = {layer: [buffer.transpose(1, 2) for buffer in buffers[:3]] for layer, buffers in in_use.items()}
        for graph, layer in zip(recording.graphs, self._layers, strict=False):
            graph.replay()
            in_use[layer][3].copy_(attend(*inputs[layer]))
        recording.graphs[-1].replay()
        return recording.output

    def _waits_for_device(self) -> bool:
        with warnings.catch_warnings(action="ignore"):  # that the mode is a prototype
            torch.cuda.set_sync_debug_mode("error")
        try:
            for size in (SIZES[0], SIZES[-1]):
                self._run(size, lambda: None)
        except RuntimeError:
            return True
        finally:
            torch.cuda.set_sync_debug_mode("default")
        return False

    def _record(self, size: int, pool: Any) -> _Recording:
        graphs: list[torch.cuda.CUDAGraph] = []

        def begin_next() -> None:
            if graphs:
                graphs[-1].capture_end()
            graphs.append(torch.cuda.CUDAGraph())
            graphs[-1].capture_begin(pool)

        self._run(size, lambda: None)  # libraries choose and load their kernels on first use
        begin_next()
        output = self._run(size, begin_next)
        output.last_hidden_state = self._hidden[:, :size].copy_(output.last_hidden_state)
        graphs[-1].capture_end()
        return _Recording(graphs, output)

    def _run(self, size: int, at_attention: Callable[[], None]) -> Any:
        layers = iter(self._layers)

        def hand_over(query: Tensor, key: Tensor, value: Tensor, **_: Any) -> Tensor:
            *inputs, output = (buffer[:, :size] for buffer in self._buffers[next(layers)])
            for buffer, heads in zip(inputs, (query, key, value), strict=True):
                buffer.copy_(heads.transpose(1, 2))
            at_attention()
            return output

        tokens, positions = self._tokens[:, :size], self._positions[:, :size]
        return self._forward(input_ids=tokens, position_ids=positions, use_cache=False, attention_hook=hand_over)


def _attention_buffers(layer: Layer, device: torch.device) -> list[Tensor]:
    """For the query, key, value and output."""
    heads, sizes = (
        (layer.heads, layer.key_heads, layer.key_heads, layer.heads),
        [layer.size] * 2 + [layer.value_size] * 2,
    )
    return [
        torch.zeros(1, SIZES[-1], *shape, dtype=layer.dtype, device=device) for shape in zip(heads, sizes, strict=True)
    ]
