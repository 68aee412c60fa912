"""Telling rows that fit their neighbours' problems from rows that fit nothing, as a weak model's do."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

_STEPS = (0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5)
_STRETCHES = (25, 100)  # rows judged on their own too, since a shift may start in the middle or affect one task
_ODDS_AGAINST_CHANCE = 10**5


@dataclass(frozen=True)
class Shift:
    example: str  # an id among the rows
    meant: str  # the problem that it fits
    rows: int
    fits: int
    own_fits: int


def plain_shift(order: Sequence[str], ids: Collection[str], fit: Callable[[str, str], float]) -> Shift | None:
    """`order` has every problem, and `fit` says how well the row with one id suits the problem with another."""
    given = set(ids)
    best_steps: dict[int, list[int]] = {}
    for at, problem_id in enumerate(order):
        if problem_id in given:
            fits = {step: fit(problem_id, order[at + step]) for step in _STEPS if 0 <= at + step < len(order)}
            best = max(fits.values())
            best_steps[at] = [step for step, value in fits.items() if value == best > 0]
    places = list(best_steps)
    stretches = [places[max(0, end - size) : end] for size in _STRETCHES for end in range(len(places), size, -size)]
    stretches += [places[:size] for size in _STRETCHES if size < len(places)]
    for stretch, tries in ((places, 1), *((stretch, 10 * len(stretches)) for stretch in stretches)):
        counts = Counter(step for at in stretch for step in best_steps[at])
        step = max(_STEPS[1:], key=lambda step: counts[step])
        if _evidence(counts, step, len(stretch)) > math.log(_ODDS_AGAINST_CHANCE * tries):
            at = next(at for at in stretch if step in best_steps[at] and 0 not in best_steps[at])
            return Shift(order[at], order[at + step], len(stretch), counts[step], counts[0])
    return None


def _evidence(counts: Counter[int], step: int, rows: int) -> float:
    """Chernoff's bound, as log odds, against so many fits by chance. The other neighbours show what chance gives."""
    others = [counts[other] for other in _STEPS[1:] if other != step]
    if not rows or counts[step] - counts[0] < min(counts[step] / 2, rows / 5):
        return 0
    rate, chance = counts[step] / rows, max(counts[0] / rows, (sum(others) + 1) / (len(others) * rows + 2))
    if rate <= chance:
        return 0
    return rows * sum(seen * math.log(seen / due) for seen, due in ((rate, chance), (1 - rate, 1 - chance)) if seen)
