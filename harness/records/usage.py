"""Sums of token counts and costs, any of which may be unknown."""

from collections.abc import Iterable
from typing import TypeVar

from .schema import UsageRow

Number = TypeVar("Number", int, float)


def add_known(values: Iterable[Number | None]) -> Number | None:
    """A sum with an unknown part is unknown."""
    listed = list(values)
    known = [value for value in listed if value is not None]
    return sum(known) if len(known) == len(listed) else None


def add_rows(rows: Iterable[UsageRow], purpose: str, scope: str = "") -> UsageRow:
    rows = list(rows)
    return UsageRow(
        purpose,
        scope,
        calls=sum(row.calls for row in rows),
        prompt=add_known(row.prompt for row in rows),
        cached=add_known(row.cached for row in rows),
        generated=add_known(row.generated for row in rows),
        cost=add_known(row.cost for row in rows) if rows else None,
        seconds=sum(row.seconds for row in rows),
        reasoning=add_known(row.reasoning for row in rows),
        thoughts=add_known(row.thoughts for row in rows),
        thoughts_cut=sum(row.thoughts_cut for row in rows),
    )
