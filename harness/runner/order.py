"""The seeded order of problems: any stretch from its start is a fair sample, spread evenly over the tasks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..contracts.problems import Catalog
from ..digests import digest
from ..errors import require_known
from ..records.schema import Selection


class ProblemRef(NamedTuple):
    id: str
    task: str
    position: int


def tasks_asked(named: str | int | Iterable[str | int] | None, catalog: Catalog) -> tuple[str, ...]:
    """By `bench.tasks`, which names one task, several or none."""
    tasks = [named] if isinstance(named, str | int) else named or catalog.default_tasks or catalog.tasks
    return tuple(map(str, tasks))


class SeededOrder:
    def __init__(self, tasks: Mapping[str, Sequence[str]], seed: int) -> None:
        def shuffled(names: Iterable[str]) -> list[str]:
            return sorted(names, key=lambda name: digest([seed, name]))

        self.tasks = {task: shuffled(tasks[task]) for task in shuffled(tasks)}

    def __iter__(self) -> Iterator[ProblemRef]:
        for position, row in enumerate(zip_longest(*self.tasks.values())):
            yield from (
                ProblemRef(id_, task, position) for task, id_ in zip(self.tasks, row, strict=True) if id_ is not None
            )

    def select(self, selection: Selection) -> list[ProblemRef]:
        require_known("task", selection.tasks, self.tasks)
        if selection.ids is None:
            tasks = set(selection.tasks)
            return [ref for ref in self if ref.task in tasks][: selection.limit]
        wanted = set(selection.ids)
        problems = [ref for ref in self if ref.id in wanted]
        if len(problems) < len(wanted):
            require_known("problem id", selection.ids, {ref.id: None for ref in self})
        return problems
