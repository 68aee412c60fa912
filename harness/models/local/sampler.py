"""Chooses tokens from logits. A request has its own random stream, so the batch cannot affect it."""

from collections import defaultdict
from typing import NamedTuple

import torch
from torch import Tensor

from ...contracts.model import Request
from ...errors import UsageError
from ..guidance import EPSILON

_CPU_TURNS = 4  # at once, so that their scores stay in the processor's cache

Choice = tuple[int, int | None]
"""The token and, given two prompts' logits, the one that the plain prompt favours."""


class _Rule(NamedTuple):
    gamma: float | None
    top_k: int | None
    temperature: float
    top_p: float
    bias: tuple[tuple[int, float], ...]
    allowed: tuple[int, ...] | None


class Turn(NamedTuple):
    """One request's choice of one token."""

    sampler: "Sampler"
    rule: _Rule
    rows: list[int]  # of the logits: one for each prompt


class Sampler:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._generator: torch.Generator | None = None

    def turn(self, rows: list[int], bias: dict[int, float], allowed: list[int] | None = None) -> Turn:
        guidance, temperature = self._request.guidance, self._request.temperature
        gamma, top_k = (guidance.gamma, guidance.top_k) if guidance and len(rows) == 2 else (None, None)
        among = None if allowed is None else tuple(allowed)
        rule = _Rule(gamma, top_k, 0 if guidance else temperature, self._request.top_p, (*bias.items(),), among)
        return Turn(self, rule, rows)

    def generator(self, device: torch.device) -> torch.Generator:
        if self._generator is None:
            self._generator = torch.Generator(device).manual_seed(self._request.seed)
        return self._generator


def choose(logits: Tensor, turns: list[Turn]) -> list[Choice]:
    """Turns with the same rule are taken together, since a GPU is waited for at every answer."""
    alike = defaultdict(list)
    for index, turn in enumerate(turns):
        alike[turn.rule].append(index)
    choices: dict[int, Choice] = {}
    for rule, indices in alike.items():
        size = _CPU_TURNS if logits.is_cpu else len(indices)
        for some in (indices[start : start + size] for start in range(0, len(indices), size)):
            choices.update(zip(some, _choose_alike(logits, rule, [turns[index] for index in some]), strict=True))
    return [choices[index] for index in range(len(turns))]


def _choose_alike(logits: Tensor, rule: _Rule, turns: list[Turn]) -> list[Choice]:
    def indices(numbers: list[int] | tuple[int, ...]) -> Tensor:
        return torch.tensor(numbers, device=logits.device)

    scores = logits.index_select(0, indices([row for turn in turns for row in turn.rows])).float()
    if rule.bias:
        biased, amounts = zip(*rule.bias, strict=True)
        scores[:, indices(biased)] += scores.new_tensor(amounts)
    if rule.allowed is not None:
        scores = scores[:, indices(rule.allowed)]

    def tokens(places: Tensor) -> list[int]:
        found: list[int] = places.tolist()
        if -1 in found:
            raise UsageError("The model's logits are not numbers; set model.dtype=float32.")
        return found if rule.allowed is None else [rule.allowed[place] for place in found]

    if rule.gamma is not None:
        p, q = scores.softmax(-1).view(len(turns), 2, -1).unbind(1)
        return list(zip(tokens(guided_choice(p, q, rule.gamma, rule.top_k)), tokens(_argmax(scores[::2])), strict=True))
    if rule.temperature == 0:
        return [(token, None) for token in tokens(_argmax(scores))]
    probabilities = scores.sub_(scores.amax(-1, keepdim=True)).div_(rule.temperature).softmax(-1)
    generators = [turn.sampler.generator(logits.device) for turn in turns]
    return [(token, None) for token in tokens(draw(probabilities, rule.top_p, generators))]


def guided_choice(p: Tensor, q: Tensor, gamma: float, top_k: int | None = None) -> Tensor:
    if top_k is not None:
        q = q * _is_among_top(q, top_k)
    scores = (1 - gamma) * (p + EPSILON).log() + gamma * (q + EPSILON).log()
    return _argmax(scores if top_k is None else scores.where(_is_among_top(p, top_k), -torch.inf))


def _is_among_top(probabilities: Tensor, count: int) -> Tensor:
    likeliest = probabilities.topk(min(count, probabilities.shape[-1])).indices
    return torch.zeros_like(probabilities, dtype=torch.bool).scatter_(-1, likeliest, True)


def draw(probabilities: Tensor, top_p: float, generators: list[torch.Generator]) -> Tensor:
    """Nucleus sampling as an exponential race, which needs no sort and which rounding rarely upsets."""
    uniform = torch.empty_like(probabilities)
    for row, generator in zip(uniform, generators, strict=True):
        row.uniform_(generator=generator)
    return _race(probabilities / uniform.log_().neg_(), probabilities, top_p)


def _race(speeds: Tensor, probabilities: Tensor, top_p: float) -> Tensor:
    winners = _argmax(speeds)
    if top_p < 1:
        likelier = probabilities > probabilities.gather(1, winners[:, None].clamp(min=0))
        (outside,) = (probabilities.where(likelier, 0).sum(-1) >= top_p).nonzero(as_tuple=True)
        if len(outside):  # such a winner is outside the nucleus, and so is all below it
            winners[outside] = _race(speeds[outside].where(likelier[outside], -1), probabilities[outside], top_p)
    return winners


def _argmax(scores: Tensor) -> Tensor:
    """Of each row, or -1 for one with a NaN, which both libraries take for the largest."""
    # NumPy's is vectorised, and on a CPU torch's is not.
    places = torch.from_numpy(scores.numpy().argmax(1)) if scores.is_cpu else scores.argmax(1)
    return places.masked_fill_(scores.gather(1, places[:, None])[:, 0].isnan(), -1)
