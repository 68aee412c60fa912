"""For the architectures that the slot cache cannot serve: one job at a time, on the model's own cache."""

import time
from typing import Any

import torch
from torch import Tensor

from .job import Job


class PlainEngine:
    def __init__(self, model: Any) -> None:
        self._model = model
        self.reset()

    def reset(self) -> None:
        self._caches: dict[Job, list[Any]] = {}  # in order of arrival; one for each prompt

    def add(self, job: Job) -> None:
        self._caches[job] = [None] * len(job.prompts)

    def remove(self, job: Job) -> None:
        del self._caches[job]

    def step(self) -> list[Job]:
        job, caches = next(iter(self._caches.items()))
        if job.started is None:
            job.started, job.computed = time.perf_counter(), sum(map(len, job.prompts))
        logits = []
        for index, prompt in enumerate(job.prompts):
            scores, caches[index] = self._forward(prompt + job.ids, caches[index])
            logits.append(scores)
        job.advance(logits)
        if not job.finish:
            return []
        self.remove(job)
        return [job]

    def _forward(self, tokens: list[int], cache: Any) -> tuple[Tensor, Any]:
        """A model that returns no cache reads all its tokens again."""
        new = torch.tensor([tokens if cache is None else tokens[-1:]], device=self._model.device)
        output = self._model(input_ids=new, cache=cache, use_cache=True, logits_to_keep=1)
        return output.logits[0, -1], getattr(output, "cache", None)
