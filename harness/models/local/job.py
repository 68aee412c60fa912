"""One request inside the engine."""

import time

from torch import Tensor

from ...contracts.model import Reply, Request, Usage
from ..templating import Template
from ..transcript import Transcript
from .sampling import Sampler


class Job:
    def __init__(self, request: Request, template: Template) -> None:
        prompt = template.prompt(request)
        gamma = request.guidance.gamma if request.guidance else 0
        guided = prompt.guided_ids or []
        self.prompts = [prompt.ids] if gamma == 0 else [guided] if gamma == 1 else [prompt.ids, guided]
        self.max_tokens = prompt.max_tokens
        self.computed = 0  # prompt tokens that went through the model for this job
        self.started: float | None = None
        self._sampler = Sampler(request, prompt.logit_bias)
        self._transcript = Transcript(template, prompt)

    @property
    def generated(self) -> list[int]:
        return self._transcript.ids

    @property
    def finished(self) -> bool:
        return self._transcript.finish is not None

    def advance(self, logits: list[Tensor]) -> int:
        """Choose and add one token, given each prompt's logits for it."""
        token, plain = self._sampler.choose(logits)
        self._transcript.add(token, plain)
        return token

    def reply(self) -> Reply:
        prompt = sum(map(len, self.prompts))
        seconds = 0.0 if self.started is None else time.perf_counter() - self.started
        return self._transcript.reply(Usage(prompt, prompt - self.computed, len(self.generated)), seconds)
