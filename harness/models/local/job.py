"""One request inside the engine."""

import time
from dataclasses import replace
from functools import cached_property

from torch import Tensor

from ...contracts.model import Reply, Request
from ..templating import Template
from ..transcript import Transcript
from .sampling import Sampler

CACHE_FULL = "a thought filled the cache: raise model.cache_gib"


class Job:
    def __init__(self, request: Request, template: Template) -> None:
        prompt = template.prompt(request)
        self.prompts = prompt.branches
        self.answer_tokens = prompt.max_tokens
        self.computed = 0  # prompt tokens that went through the model for this job
        self.started: float | None = None
        self._prompt = prompt
        self._confined = False
        self._answer_sampler = Sampler(request, prompt.logit_bias)
        self._transcript = Transcript(template, prompt)

    @property
    def max_tokens(self) -> int:
        """Of thought and answer together."""
        return self._transcript.most_tokens

    @property
    def generated(self) -> list[int]:
        return self._transcript.ids

    @property
    def thinking(self) -> bool:
        return self._transcript.thinking

    @property
    def finished(self) -> bool:
        return self._transcript.finish is not None

    def advance(self, logits: list[Tensor]) -> int:
        """Choose and add one token, given each prompt's logits for it."""
        transcript = self._transcript
        sampler = self._thought_sampler if transcript.thinking else self._answer_sampler
        sampler.bias = transcript.bias
        transcript.add(*sampler.choose(logits, transcript.allowed))
        return transcript.ids[-1]

    def confine(self, room: int) -> None:
        """To what the cache can hold of its reply."""
        self._confined = room < self.max_tokens
        self._transcript.confine(room)

    def reply(self) -> Reply:
        prompt = sum(map(len, self.prompts))
        seconds = 0.0 if self.started is None else time.perf_counter() - self.started
        reply = self._transcript.reply(self._transcript.usage(prompt, max(0, prompt - self.computed)), seconds)
        return replace(reply, notes=(*reply.notes, CACHE_FULL)) if self._confined and reply.thought_ran_out else reply

    @cached_property
    def _thought_sampler(self) -> Sampler:
        return Sampler(self._prompt.thought_request, {})
