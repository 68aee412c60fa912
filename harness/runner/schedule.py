"""The order of work: in rounds, each grouped by task, so that a task's prompt is read once a round."""

from collections.abc import Iterable

from .order import ProblemRef, SeededOrder

# Problems per task in a round. Small at first, so that an early stop has met every task; then large,
# because each round reads every task's prompt again.
FIRST_ROUND, LARGEST_ROUND = 4, 32


def in_rounds(order: SeededOrder, problems: Iterable[ProblemRef]) -> list[ProblemRef]:
    rank = {task: index for index, task in enumerate(order.tasks)}
    return sorted(problems, key=lambda ref: (_round_of(ref.position), rank[ref.task], ref.position))


def _round_of(position: int) -> int:
    if position < LARGEST_ROUND:
        return (position // FIRST_ROUND).bit_length() - LARGEST_ROUND
    return position // LARGEST_ROUND
