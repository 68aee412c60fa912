"""Chooses a token from logits. A request has its own random stream, so the batch cannot affect it."""

import math

import torch
from torch import Tensor

from ...contracts.model import Request
from ...errors import UsageError

EPSILON = 1e-8


class Sampler:
    def __init__(self, request: Request, logit_bias: dict[int, float]) -> None:
        self._request = request
        self.bias = logit_bias
        self._generator: torch.Generator | None = None

    def choose(self, logits: list[Tensor], allowed: list[int] | None = None) -> tuple[int, int | None]:
        """The token and, given two prompts' logits, the one that the plain prompt favours."""
        scores = [self._biased(row.float()) for row in logits]
        if allowed is None:
            return self._best(scores)
        token, plain = self._best([row[allowed] for row in scores])
        return allowed[token], None if plain is None else allowed[plain]

    def _best(self, scores: list[Tensor]) -> tuple[int, int | None]:
        request = self._request
        if request.guidance and len(scores) == 2:
            p, q = (row.softmax(-1) for row in scores)
            return guided_choice(p, q, request.guidance.gamma), _argmax(scores[0])
        if request.guidance or request.temperature == 0:
            return _argmax(scores[0]), None
        if self._generator is None:
            self._generator = torch.Generator(scores[0].device).manual_seed(request.seed)
        probabilities = ((scores[0] - scores[0].max()) / request.temperature).softmax(-1)
        return draw(probabilities, request.top_p, self._generator), None

    def _biased(self, scores: Tensor) -> Tensor:
        if not self.bias:
            return scores
        tokens = torch.tensor(list(self.bias), device=scores.device)
        return scores.index_add(0, tokens, scores.new_tensor(list(self.bias.values())))


def guided_choice(p: Tensor, q: Tensor, gamma: float) -> int:
    return _argmax((1 - gamma) * (p + EPSILON).log() + gamma * (q + EPSILON).log())


def draw(probabilities: Tensor, top_p: float, generator: torch.Generator) -> int:
    """Nucleus sampling as an exponential race, which needs no sort and which rounding rarely upsets."""
    uniform = torch.rand(probabilities.shape, generator=generator, device=probabilities.device)
    speeds = probabilities / -uniform.log()
    while True:
        token = _argmax(speeds)
        likelier = probabilities > probabilities[token]
        if top_p >= 1 or not likelier.any() or (probabilities * likelier).sum() < top_p:
            return token
        speeds = speeds.where(likelier, -1)  # the winner is outside the nucleus, and so is all below it


def _argmax(scores: Tensor) -> int:
    # NumPy's is vectorised, and on a CPU torch's is not.
    token = int(scores.numpy().argmax() if scores.is_cpu else scores.argmax())
    if math.isnan(scores[token]):  # both take a NaN for the largest
        raise UsageError("The model's logits are not numbers; set model.dtype=float32.")
    return token
