"""Decides which jobs run. A job is admitted with room for its longest answer, or for the start of its thought."""

import time
from dataclasses import dataclass

import numpy as np

from ...errors import UsageError
from .job import Job
from .prefix_tree import Ints, PrefixTree
from .row import Row
from .speculation import LONGEST_GUESS

# A job with a new prefix waits while running prompts fill this share of the cache. The rest keeps
# the prefixes of problems that are between two requests.
_SHARE_FOR_NEW_PREFIXES = 0.5
_PATIENCE = 256  # admissions after which a job with a new prefix is no longer overtaken
_STEP = 1 + LONGEST_GUESS  # the most tokens that a row gains at once
_SHORT_THOUGHT = 256


@dataclass(frozen=True)
class _Waiting:
    prefixes: list[Ints]
    since: int  # the count of admissions when it arrived
    seconds: float = 0.0  # that it ran before it was paused


class Scheduler:
    def __init__(self, capacity: int, max_jobs: int) -> None:
        self.tree = PrefixTree(capacity)
        self.running: dict[Job, list[Row]] = {}
        self._max_jobs = max_jobs
        self._waiting: dict[Job, _Waiting] = {}
        self._admissions = 0
        self._changed = False

    def add(self, job: Job) -> None:
        prompts = sum(map(len, job.prompts))
        needed = prompts + len(job.prompts) * job.answer_tokens
        if needed > self.tree.capacity:
            raise UsageError(
                f"A request needs room for {needed} tokens, and the model's cache holds {self.tree.capacity}; "
                "raise model.cache_gib."
            )
        job.confine((self.tree.capacity - prompts) // len(job.prompts))
        self._waiting[job] = _Waiting(_prefixes(job), self._admissions)
        self._changed = True

    def remove(self, job: Job) -> None:
        self._waiting.pop(job, None)
        for row in self.running.pop(job, ()):
            row.release()
        self._changed = True

    def make_room(self) -> None:
        """For one more step. Where thoughts outgrow the cache, the newest jobs pause, first in line."""
        while self.tree.held + sum(self._reply_slots(job, _STEP) for job in self.running) > self.tree.capacity:
            job = next(reversed(self.running))
            assert job.started is not None
            self.remove(job)
            self._waiting = {
                job: _Waiting(_prefixes(job), -_PATIENCE, time.perf_counter() - job.started)
            } | self._waiting

    def admit(self) -> None:
        """Jobs whose prefix is mostly cached go first, and otherwise the oldest."""
        while self._changed and self._waiting and len(self.running) < self._max_jobs:
            job, is_new, unheld = self._next()
            held = self.tree.held + unheld
            replies = (self._reply_slots(each, _expected_tokens(each)) for each in [*self.running, job])
            if held + sum(replies) > self.tree.capacity:
                break
            if is_new and self.running and held > _SHARE_FOR_NEW_PREFIXES * self.tree.capacity:
                break
            self._admissions += 1
            job.started = time.perf_counter() - self._waiting.pop(job).seconds
            self.running[job] = [Row(self.tree, prompt + job.ids, job.most_tokens) for prompt in job.prompts]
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

    def _reply_slots(self, job: Job, ahead: int) -> int:
        """What the job takes outside the tree, once it is `ahead` tokens further."""
        more = min(ahead, job.most_tokens - len(job.ids))
        written = self.running[job][0].written if job in self.running else 0
        return len(job.prompts) * (written + more)


def _expected_tokens(job: Job) -> int:
    """A thought is expected to double, so that a paused job does not come back only to be paused again."""
    return _SHORT_THOUGHT + len(job.ids) if job.thinking else job.answer_tokens + _STEP


def _prefixes(job: Job) -> list[Ints]:
    return [np.array((prompt + job.ids)[:-1], np.int32) for prompt in job.prompts]
