"""Decides which jobs run. A job is admitted with room for its longest reply, so none is ever preempted."""

import time
from dataclasses import dataclass

import numpy as np

from ...errors import UsageError
from .job import Job
from .prefix_tree import Ints, PrefixTree
from .row import Row

# A job with a new prefix waits while running prompts fill this share of the cache. The rest keeps
# the prefixes of problems that are between two requests.
_SHARE_FOR_NEW_PREFIXES = 0.5
_PATIENCE = 256  # admissions after which a job with a new prefix is no longer overtaken


@dataclass(frozen=True)
class _Waiting:
    prefixes: list[Ints]
    since: int  # the count of admissions when it arrived


class Scheduler:
    def __init__(self, capacity: int, max_jobs: int) -> None:
        self.tree = PrefixTree(capacity)
        self.running: dict[Job, list[Row]] = {}
        self._max_jobs = max_jobs
        self._waiting: dict[Job, _Waiting] = {}
        self._admissions = 0
        self._changed = False

    def add(self, job: Job) -> None:
        needed = sum(map(len, job.prompts)) + _reply_slots(job)
        if needed > self.tree.capacity:
            raise UsageError(
                f"A request needs room for {needed} tokens, and the model's cache holds {self.tree.capacity}; "
                "raise model.cache_gib."
            )
        self._waiting[job] = _Waiting([np.array(prompt[:-1], np.int32) for prompt in job.prompts], self._admissions)
        self._changed = True

    def remove(self, job: Job) -> None:
        self._waiting.pop(job, None)
        for row in self.running.pop(job, ()):
            row.release()
        self._changed = True

    def admit(self) -> None:
        """Jobs whose prefix is mostly cached go first, and otherwise the oldest."""
        while self._changed and self._waiting and len(self.running) < self._max_jobs:
            job, is_new, unheld = self._next()
            held = self.tree.held + unheld
            if held + sum(map(_reply_slots, [*self.running, job])) > self.tree.capacity:
                break
            if is_new and self.running and held > _SHARE_FOR_NEW_PREFIXES * self.tree.capacity:
                break
            del self._waiting[job]
            self._admissions += 1
            job.started = time.perf_counter()
            self.running[job] = [Row(self.tree, prompt, job.max_tokens) for prompt in job.prompts]
        self._changed = False

    def _next(self) -> tuple[Job, bool, int]:
        """Looking every waiting job up also puts its prefix last in line for eviction."""
        candidates = []
        for job, waiting in self._waiting.items():
            present, held = map(sum, zip(*map(self.tree.look_up, waiting.prefixes), strict=True))
            length = sum(map(len, waiting.prefixes))
            is_new = 2 * present < length and self._admissions - waiting.since < _PATIENCE
            candidates.append((job, is_new, length - held))
        return min(candidates, key=lambda candidate: candidate[1])


def _reply_slots(job: Job) -> int:
    return len(job.prompts) * job.max_tokens
