"""The seeded order of problems: any stretch from its start is a fair sample, spread evenly over the tasks."""

import difflib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from .digests import digest
from .errors import UsageError
from .records.schema import Selection

# Problems per task in a round. Small at first, so that an early stop has met every task; then large,
# because each round reads every task's prompt again.
FIRST_ROUND, LARGEST_ROUND = 4, 32


class Pick(NamedTuple):
    id: str
    task: str
    position: int


class SeededOrder:
    def __init__(self, tasks: Mapping[str, Sequence[str]], seed: int) -> None:
        def shuffled(names: Iterable[str]) -> list[str]:
            return sorted(names, key=lambda name: digest([seed, name]))

        self.tasks = {task: shuffled(tasks[task]) for task in shuffled(tasks)}

    def __iter__(self) -> Iterator[Pick]:
        for position, row in enumerate(zip_longest(*self.tasks.values())):
            yield from (Pick(id_, task, position) for task, id_ in zip(self.tasks, row, strict=True) if id_ is not None)

    def select(self, selection: Selection) -> list[Pick]:
        require_known("task", selection.tasks, self.tasks)
        if selection.ids is None:
            tasks = set(selection.tasks)
            return [pick for pick in self if pick.task in tasks][: selection.limit]
        wanted = set(selection.ids)
        picks = [pick for pick in self if pick.id in wanted]
        if len(picks) < len(wanted):
            require_known("problem id", selection.ids, {pick.id: None for pick in self})
        return picks

    def in_rounds(self, picks: Iterable[Pick]) -> list[Pick]:
        """The order of work: each round is grouped by task, so that a task's prompt is read once a round."""
        rank = {task: index for index, task in enumerate(self.tasks)}
        return sorted(picks, key=lambda pick: (_round_of(pick.position), rank[pick.task], pick.position))


def _round_of(position: int) -> int:
    if position < LARGEST_ROUND:
        return (position // FIRST_ROUND).bit_length() - LARGEST_ROUND
    return position // LARGEST_ROUND


def require_known(what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, list(known)[:10_000], n=1)
            listed = ", ".join(sorted(known) if len(known) <= 30 else [*list(known)[:3], "and the like"])
            raise UsageError(
                f"Unknown {what} {name!r}; " + (f"did you mean {close[0]}?" if close else f"use {listed}.")
            )
