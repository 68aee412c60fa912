"""Decides which jobs run. A job is admitted with room for its longest answer, or for the start of its thought."""

import itertools
import time
from dataclasses import dataclass
from functools import cached_property

from ...errors import UsageError
from .job import Job
from .prefix_tree import Ints, PrefixTree
from .row import Layout, Row
from .speculation import LONGEST_GUESS

# A job with a new prefix waits while running prompts fill this share of the cache. The rest keeps
# the prefixes of problems that are between two requests.
_SHARE_FOR_NEW_PREFIXES = 0.5
_PATIENCE = 256  # admissions after which a job with a new prefix is no longer overtaken
_STEP = 1 + LONGEST_GUESS  # the most tokens that a row gains at once
_SHORT_THOUGHT = 256


@dataclass
class _Waiting:
    prefixes: list[Ints]
    since: int  # the count of admissions when it arrived
    seconds: float = 0.0  # that it ran before it was paused
    is_cached: bool = False  # mostly, when last seen

    @cached_property
    def half(self) -> bytes:
        return self.prefixes[0][: (len(self.prefixes[0]) + 1) // 2].tobytes()


class Scheduler:
    def __init__(self, layout: Layout, max_jobs: int) -> None:
        self.tree, self._layout = PrefixTree(layout.capacity), layout
        self.running: dict[Job, list[Row]] = {}
        self._max_jobs = max_jobs
        self._waiting: dict[Job, _Waiting] = {}
        self._admissions = self._surveyed = 0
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
        self._waiting[job] = _Waiting(self._prefixes(job), self._admissions)
        self._look_up(job)
        self._changed = True

    def remove(self, job: Job) -> None:
        self._waiting.pop(job, None)
        for row in self.running.pop(job, ()):
            row.release()
        self._changed = True

    def make_room(self) -> None:
        """For one more step. Where thoughts outgrow the cache, the newest jobs pause, first in line."""
        for job in [job for job, rows in self.running.items() if not all(row.until_switch for row in rows)]:
            self._pause(job)
        while self.tree.held + sum(self._reply_slots(job, _STEP) for job in self.running) > self.tree.capacity:
            self._pause(next(reversed(self.running)))

    def admit(self) -> None:
        """Jobs whose prefix is mostly cached go first, and otherwise the oldest."""
        changed, self._changed = self._changed, False
        if not changed or not self._waiting or len(self.running) >= self._max_jobs:
            return
        replies = sum(self._reply_slots(job, _expected_tokens(job)) for job in self.running)
        if self._surveyed != self.tree.restocks:
            # Looking every waiting job up also puts its prefix last in line for eviction.
            self._surveyed = self.tree.restocks
            for job in self._waiting:
                self._look_up(job)
        while self._waiting and len(self.running) < self._max_jobs:
            job = next(itertools.filterfalse(self._is_new, self._waiting), None) or next(iter(self._waiting))
            unheld = self._look_up(job)
            held, replies = self.tree.held + unheld, replies + self._reply_slots(job, _expected_tokens(job))
            if held + replies > self.tree.capacity:
                break
            if self._is_new(job) and self.running and held > _SHARE_FOR_NEW_PREFIXES * self.tree.capacity:
                break
            self._admissions += 1
            admitted = self._waiting.pop(job)
            job.started = time.perf_counter() - admitted.seconds
            most = job.most_tokens - len(job.ids)
            self.running[job] = [Row(self.tree, self._layout, prompt + job.ids, most) for prompt in job.prompts]
            cached = admitted.prefixes[0].tobytes()
            for waiting in self._waiting.values():
                waiting.is_cached = waiting.is_cached or cached.startswith(waiting.half)

    def _is_new(self, job: Job) -> bool:
        waiting = self._waiting[job]
        return not waiting.is_cached and self._admissions - waiting.since < _PATIENCE

    def _look_up(self, job: Job) -> int:
        """How many of its tokens no running job holds."""
        waiting = self._waiting[job]
        present, held = map(sum, zip(*map(self.tree.look_up, waiting.prefixes), strict=True))
        length = sum(map(len, waiting.prefixes))
        waiting.is_cached = 2 * present >= length
        return length - held

    def _pause(self, job: Job) -> None:
        assert job.started is not None
        self.remove(job)
        self._waiting = {
            job: _Waiting(self._prefixes(job), -_PATIENCE, time.perf_counter() - job.started)
        } | self._waiting

    def _prefixes(self, job: Job) -> list[Ints]:
        return [self._layout.key(prompt + job.ids) for prompt in job.prompts]

    def _reply_slots(self, job: Job, ahead: int) -> int:
        """What the job takes outside the tree, once it is `ahead` tokens further."""
        written = self.running[job][0].written if job in self.running else 0
        return len(job.prompts) * self._layout.slots_for(written + ahead, written + job.most_tokens - len(job.ids))


def _expected_tokens(job: Job) -> int:
    """A thought is expected to double, so that a paused job does not come back only to be paused again."""
    return _SHORT_THOUGHT + len(job.ids) if job.thinking else job.answer_tokens + _STEP
