"""Which tables a report holds, in order. One with no rows is left out."""

from collections.abc import Sequence

from ..comparisons import compare_methods
from ..entries import Entry
from . import accuracy, costs, methods, published
from .formats import write_tables
from .table import Table

__all__ = ["Table", "build_tables", "write_tables"]


def build_tables(entries: Sequence[Entry]) -> list[Table]:
    families = compare_methods(entries)
    tables = [
        accuracy.shortfalls(entries),
        *accuracy.overview(entries, families),
        accuracy.counts(entries),
        accuracy.comparisons(families),
        accuracy.other_averages(entries),
        accuracy.pass_rates(entries),
        accuracy.outcomes(entries),
        *accuracy.per_task(entries),
        costs.tokens(entries),
        costs.tokens_by_purpose(entries),
        costs.latency(entries),
        costs.throughput(entries),
        methods.python_alone(entries),
        methods.guidance(entries),
        methods.tags(entries),
        *published.beside_measured(entries),
    ]
    return [table for table in tables if table.rows]
