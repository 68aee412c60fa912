"""One request inside the engine."""

import time
from dataclasses import replace
from functools import cached_property

from ...contracts.model import Reply, Request
from ..template import Template
from ..transcript import Transcript
from .sampler import Sampler, Turn

CACHE_FULL = "a thought filled the cache: raise model.cache_gib"


class Job(Transcript):
    def __init__(self, request: Request, template: Template) -> None:
        super().__init__(template, prompt := template.prompt(request))
        self.prompts = prompt.branches
        self.answer_tokens = prompt.max_tokens
        self.computed = 0  # prompt tokens that went through the model for this job
        self.started: float | None = None
        self._unconfined = self.most_tokens
        self._answer_sampler = Sampler(request)

    @cached_property
    def _thought_sampler(self) -> Sampler:
        return Sampler(self._prompt.thought_request)

    def turn(self, rows: list[int]) -> Turn:
        """How to choose the next token, given each prompt's row of logits."""
        return (self._thought_sampler if self.thinking else self._answer_sampler).turn(rows, self.bias, self.allowed)

    def result(self) -> Reply:
        prompt = sum(map(len, self.prompts))
        seconds = 0.0 if self.started is None else time.perf_counter() - self.started
        reply = self.reply(self.usage(prompt, max(0, prompt - self.computed)), seconds)
        filled_cache = self.most_tokens < self._unconfined and reply.thought_ran_out
        return replace(reply, notes=(*reply.notes, CACHE_FULL)) if filled_cache else reply
