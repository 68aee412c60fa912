"""Which tables a report holds, in order. One with no rows is left out."""

from collections.abc import Sequence

from ...claims.verdicts import Finding
from ..comparisons import compare_methods
from ..entries import Entry
from . import accuracy, claims, costs, methods, published
from .formats import write_tables
from .table import Table

__all__ = ["Table", "build_tables", "write_tables"]


def build_tables(entries: Sequence[Entry], findings: Sequence[Finding] = ()) -> list[Table]:
    families = compare_methods(entries)
    measured = {entry.measured: entry for entry in entries}
    tables = [
        accuracy.shortfalls(entries),
        *accuracy.overview(entries, families),
        accuracy.counts(entries),
        claims.controls(measured),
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
        claims.verdicts(findings, measured),
    ]
    return [table for table in tables if table.rows]
