"""Stops a run whose first problems all measure a limit, before the rest are paid for."""

import asyncio
from collections.abc import Mapping, Sequence

from ..errors import UsageError
from ..records.schema import Key, Run, Sample
from ..records.shortfall import Shortfall, cause_of

PROBLEMS = 16


class EarlyStop:
    """The first by order and not by arrival, since a prompt that is too long fails at once."""

    def __init__(self, run: Run, problem_ids: Sequence[str], stored: Mapping[Key, str]) -> None:
        self._run = run
        self._first = frozenset(problem_ids[:PROBLEMS])
        self._waiting = {(problem_id, 0) for problem_id in self._first}
        self._causes: list[str] = []
        self._passed = asyncio.Event()
        if len(self._first) < PROBLEMS:
            self._passed.set()
        for key in self._waiting & stored.keys():
            self._count(key, stored[key])

    async def admit(self, key: Key) -> None:
        """Once one has failed and none has passed, later problems wait for the outcome."""
        if self._causes and key[0] not in self._first:
            await self._passed.wait()

    def give_up(self) -> None:
        """One of the first will not finish, so nothing may wait for it."""
        self._passed.set()

    def see(self, sample: Sample) -> None:
        if sample.key in self._waiting:
            self._count(sample.key, cause_of(sample))

    def _count(self, key: Key, cause: str) -> None:
        self._waiting.remove(key)
        self._causes.append(cause)
        if not cause:
            self._passed.set()
        elif not self._waiting and not self._passed.is_set() and (shortfall := Shortfall.of(self._run, self._causes)):
            raise UsageError(
                f"Stopped, as the first {PROBLEMS} problems of {self._run.label('method')} were all cut off or hold no "
                f"answer: {shortfall.advice}. To go on as it is, add stop_early=false."
            )
