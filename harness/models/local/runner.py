"""Runs a Transformers model on a flat batch, with our attention and cache in place of its own."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .architecture import HOOKED, Layer
from .attention import Attention, MaskedAttention
from .batch import Batch
from .cuda.attention import SpanAttention
from .cuda.graphs import SIZES, GraphedBody
from .fusion import is_plain_mlp
from .long_rope import RopeByToken, rope_switch
from .row import Piece


class Runner:
    def __init__(self, model: Any, layers: list[tuple[Layer, Tensor]], capacity: int) -> None:
        model.set_attn_implementation(HOOKED)
        self._model, self._device = model, model.device
        self._kinds = {layer: _fastest_attention(layer, self._device) for layer, _ in layers}
        self._layers = [(layer, self._new_cache(layer, capacity), sinks) for layer, sinks in layers]
        self.copies_cache = MaskedAttention in self._kinds.values()
        self.features = [f"{' and '.join(sorted({kind.name for kind in self._kinds.values()}))} attention"]

        self._is_long = None  # for each token of the step
        body = model.base_model
        if switch := rope_switch(model):
            self._is_long = torch.zeros(max(capacity, SIZES[-1]), dtype=torch.bool, device=self._device)
            decoder = model.get_decoder()
            decoder.rotary_emb = RopeByToken(decoder.rotary_emb, switch, self._is_long)
        if self._device.type == "cuda":
            graphed = GraphedBody(body.forward, [layer for layer, _ in layers], self._device)
            if graphed.record():
                body.forward = graphed
                self.features.append("CUDA graphs")
        elif len(getattr(body, "layers", ())) == len(layers) and is_plain_mlp(getattr(body.layers[-1], "mlp", None)):
            body.layers[-1].mlp.forward = partial(self._where_wanted, body.layers[-1].mlp.forward)

    def __call__(self, pieces: list[Piece]) -> Tensor:
        batch = Batch(pieces)
        plans = {layer: kind(batch, layer, self._device) for layer, kind in self._kinds.items()}
        layers = iter(self._layers)

        def attend(query: Tensor, key: Tensor, value: Tensor, **_: Any) -> Tensor:
            layer, cache, sinks = next(layers)
            return plans[layer](cache, query[0], key[0], value[0], sinks)[None]

        if self._is_long is not None:
            is_long = np.array([piece.is_long for piece in batch.pieces])[batch.owners]
            self._is_long[: len(is_long)] = torch.from_numpy(is_long)
        self._wanted = torch.tensor(batch.wanted, dtype=torch.long, device=self._device)
        logits: Tensor = self._model(
            input_ids=torch.tensor([batch.tokens], device=self._device),
            position_ids=torch.from_numpy(batch.positions)[None].to(self._device),
            logits_to_keep=self._wanted,
            use_cache=False,
            attention_hook=attend,
        ).logits[0]
        return logits

    def _where_wanted(self, mlp: Callable[[Tensor], Tensor], hidden: Tensor) -> Tensor:
        """Nothing but the logits reads the last layer's output, and most of a prompt has none."""
        return hidden.index_copy(1, self._wanted, mlp(hidden[:, self._wanted]))

    def _new_cache(self, layer: Layer, capacity: int) -> Tensor:
        shape = (layer.key_heads, capacity, layer.size + layer.value_size)
        return torch.empty(shape, dtype=layer.dtype, device=self._device)


def _fastest_attention(layer: Layer, device: torch.device) -> type[Attention]:
    kinds: list[type[Attention]] = [SpanAttention, MaskedAttention]
    if device.type == "cpu":  # Numba is slow to import
        from .cpu.attention import TiledAttention

        kinds.insert(0, TiledAttention)
    return next(kind for kind in kinds if kind.serves(layer, device))
