"""Continuous batching for the architectures that the slot cache cannot serve, such as hybrids. No prefix is reused."""

import itertools
import time
from typing import Any

import torch

from .job import Job
from .own_cache import Place, Rows, joinable_bytes, joined
from .sampler import choose

_HEADROOM = 256  # tokens that the batch can still gain when a job joins it


class PaddedEngine:
    def __init__(self, model: Any, max_jobs: int, room: int) -> None:
        """`room` is the memory for the cache, in bytes."""
        sizes = joinable_bytes(model) if max_jobs > 1 else None
        self._model, self._room, self.max_jobs = model, room, max_jobs if sizes else 1
        self._row_bytes, self._token_bytes = sizes or (0, 0)
        self.reset()

    def reset(self) -> None:
        self._waiting: dict[Job, None] = {}
        self._running: dict[Job, list[Place]] = {}  # where each prompt's row is

    def add(self, job: Job) -> None:
        self._waiting[job] = None

    def remove(self, job: Job) -> None:
        self._waiting.pop(job, None)
        self._running.pop(job, None)

    def step(self) -> list[Job]:
        while not self._fit([*self._running], 1):  # the newest pause, first in line
            self._waiting = {self._running.popitem()[0]: None} | self._waiting
        self._read_newest_tokens()
        while self._waiting and self._fit([*self._running, job := next(iter(self._waiting))], _HEADROOM):
            self._admit(job)

        jobs, numbers = list(self._running), itertools.count()
        logits = torch.stack([rows.logits[index] for job in jobs for rows, index in self._running[job]])
        turns = [job.turn([next(numbers) for _ in job.prompts]) for job in jobs]
        for job, choice in zip(jobs, choose(logits, turns), strict=True):
            if job.add(*choice):
                self.remove(job)
        return [job for job in jobs if job.finish]

    def _admit(self, job: Job) -> None:
        del self._waiting[job]
        if job.started is None:
            job.started, job.computed = time.perf_counter(), sum(map(len, job.prompts))
        self._running[job] = [(Rows.read(self._model, prompt + job.ids), 0) for prompt in job.prompts]

    def _fit(self, jobs: list[Job], ahead: int) -> bool:
        """One job always does. Joining copies the cache, so there must be room for it twice."""
        lengths = [len(prompt) + len(job.ids) + ahead for job in jobs for prompt in job.prompts]
        needed = 2 * len(lengths) * (self._row_bytes + max(lengths, default=0) * self._token_bytes)
        return len(jobs) <= 1 or (len(jobs) <= self.max_jobs and needed <= self._room)

    def _read_newest_tokens(self) -> None:
        if self.max_jobs == 1:
            for job, places in self._running.items():
                places[:] = [(rows.extended(job.ids[-1:]), 0) for rows, _ in places]
        elif self._running:
            together, numbers = joined([*itertools.chain(*self._running.values())]), itertools.count()
            rows = together.extended([job.ids[-1] for job in self._running for _ in job.prompts])
            self._running = {job: [(rows, next(numbers)) for _ in job.prompts] for job in self._running}
