"""Rows on a model's own kind of cache. A prompt is read alone, so no recurrence sees padding; then it can be joined."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .long_rope import rope_switch

_GROWING = ("keys", "values")
_FIXED = ("conv_states", "recurrent_states")


@dataclass(frozen=True)
class Rows:
    model: Any
    cache: Any  # None if the model returns none, and so reads all its tokens again
    tokens: list[list[int]]  # that the cache holds, each padded on the left
    logits: Tensor  # of each row's next token

    @classmethod
    def read(cls, model: Any, tokens: list[int]) -> "Rows":
        output = model(input_ids=torch.tensor([tokens], device=model.device), use_cache=True, logits_to_keep=1)
        return cls(model, getattr(output, "cache", None), [[*tokens]], output.logits[:, -1])

    def extended(self, newest: list[int]) -> "Rows":
        """By one token each. It uses these rows up."""
        if self.cache is None or len(self.tokens[0]) == rope_switch(self.model):
            return Rows.read(self.model, self.tokens[0] + newest)
        lengths, padding = [*map(len, self.tokens)], {}
        tokens, positions = torch.tensor([newest, lengths], device=self.model.device)[..., None]
        if len(newest) > 1 and self.bytes_of(_GROWING):  # a recurrence alone has neither padding nor positions
            mask = torch.arange(max(lengths), -1, -1, device=positions.device) <= positions
            padding = {"position_ids": positions, "attention_mask": mask.long()}
        output = self.model(input_ids=tokens, cache=self.cache, use_cache=True, **padding)
        for own, token in zip(self.tokens, newest, strict=True):
            own.append(token)
        return Rows(self.model, output.cache, self.tokens, output.logits[:, -1])

    def bytes_of(self, names: tuple[str, ...]) -> int:
        return sum(tensor.nbytes for name, tensor in self.states() if name in names)

    def states(self) -> Iterator[tuple[str, Tensor]]:
        for name, held in (item for layer in self.cache.layers for item in vars(layer).items()):
            parts = held.values() if isinstance(held, dict) else [held]
            yield from ((name, part) for part in parts if isinstance(part, Tensor) and part.dim())


Place = tuple[Rows, int]


def joined(places: list[Place]) -> Rows:
    """These rows alone, in one cache."""
    first = places[0][0]
    if len(places) == len(first.tokens) and all(rows is first for rows, _ in places):
        return first
    tokens = [rows.tokens[index] for rows, index in places]
    longest, cache = max(map(len, tokens)), copy.copy(first.cache)

    def join(name: str, held: list[Any]) -> Any:
        if name.startswith("cumulative_length"):
            return held[0] * 0 + longest  # a number or a tensor
        if isinstance(held[0], dict):
            return {key: join(name, [each[key] for each in held]) for key in held[0]}
        if name not in _GROWING + _FIXED or held[0] is None:
            return held[0]
        chosen = [each[index : index + 1] for each, (_, index) in zip(held, places, strict=True)]
        if name in _GROWING:  # a negative padding cuts
            width = min(longest, max(each.shape[-2] for each in chosen))
            chosen = [torch.nn.functional.pad(each, (0, 0, width - each.shape[-2], 0)) for each in chosen]
        return torch.cat(chosen)

    cache.layers = [copy.copy(layer) for layer in cache.layers]
    for number, layer in enumerate(cache.layers):
        sources = [vars(rows.cache.layers[number]) for rows, _ in places]
        vars(layer).update({name: join(name, [source[name] for source in sources]) for name in vars(layer)})
    return Rows(first.model, cache, tokens, first.logits)


@torch.inference_mode()
def joinable_bytes(model: Any) -> tuple[int, int] | None:
    """What a row takes, and each of its tokens. None unless two unlike rows, joined, get the logits of each alone."""
    prompts = [3, 4], [5, 6, 7] * 7
    short, long = (Rows.read(model, prompt) for prompt in prompts)
    # Other states, such as the index of a sparse attention, could pass a test with such short rows.
    if not hasattr(short.cache, "layers") or rope_switch(model) or dict(short.states()).keys() - {*_GROWING, *_FIXED}:
        return None
    sizes = short.bytes_of(_FIXED), short.bytes_of(_GROWING) // len(prompts[0])
    try:
        together = joined([(short, 0), (long, 0)]).extended([8, 8]).logits.float()
    except (RuntimeError, TypeError, ValueError, IndexError):  # a cache or a model of its own design
        return None
    alone = torch.cat([Rows.read(model, prompt).extended([8]).logits for prompt in prompts]).float()
    tolerance = max(1e-4, 8 * torch.finfo(short.logits.dtype).eps)
    return sizes if (together - alone).norm() <= tolerance * alone.norm() else None
