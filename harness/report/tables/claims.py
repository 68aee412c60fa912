"""The verdicts on stated claims, and each method beside its control."""

from collections.abc import Mapping, Sequence

from ...claims.controls import with_controls
from ...claims.measured import Measured
from ...claims.verdicts import Finding
from ...text import signed_points
from ..entries import Entry
from .table import Cell, Cells, Row, Table, about, number, p_value, percent


def verdicts(findings: Sequence[Finding], entries: Mapping[Measured, Entry]) -> Table:
    rows = []
    for finding in findings:
        gain = finding.claim.gain
        published = Cell("–", {"": None}) if gain is None else Cell(signed_points(gain), {"": round(100 * gain, 4)})
        cells: Cells = {
            "Claim": finding.wording,
            "Benchmark": finding.method.bench,
            "Model": finding.method.model,
            "Verdict": finding.verdict,
            "Published": published,
            "Measured": percent(finding.paired.difference, signed=True, bold=finding.verdict != "cannot tell"),
            "Problems": number(finding.paired.difference.n),
            "Adjusted p": p_value(finding.adjusted_p),
            "Remarks": "; ".join(finding.remarks),
            "Stated in": finding.statement,
            "Source": finding.claim.source,
        }
        rows.append(Row(cells, (entries[finding.method], entries[finding.against])))
    caption = (
        "Points of accuracy on the problems that both methods ran, with the 95% interval. A claim is supported or "
        "contradicted at p < 0.05, after Holm's adjustment for the claims that were stated together."
    )
    return Table("Claims", "Claims", caption, rows, averaged=True)


def controls(entries: Mapping[Measured, Entry]) -> Table:
    rows = []
    for pair in with_controls(list(entries)):
        cells: Cells = about(entries[pair.method]) | {
            "Against": pair.control.method,
            "Difference": percent(pair.paired.difference, signed=True),
            "Problems": number(pair.paired.difference.n),
            "p": p_value(pair.paired.p),
            "Equal tokens": pair.remark,
            "Tokens": number(pair.method.spent),
            "Control's tokens": number(pair.control.spent),
        }
        rows.append(Row(cells, (entries[pair.method], entries[pair.control])))
    caption = (
        "Each method minus the sampling that is nearest to it in tokens, in points, with the 95% interval. Tokens are "
        "equal if both may use as many on a problem; the last columns give the mean that each did use."
    )
    return Table("Against the control", "Accuracy", caption, rows, averaged=True)
