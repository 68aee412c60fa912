"""The tables of controls and of claims, with which a sweep and a report end."""

from collections.abc import Sequence

from ..claims.controls import Controlled
from ..claims.statements import OWN
from ..claims.verdicts import Finding
from ..grouping import grouped
from ..records.statistics import Estimate
from ..text import p_text, plural, signed_points
from .tables import say, terminal_table


def show_controls(pairs: Sequence[Controlled]) -> None:
    for (bench, model), own in grouped(pairs, lambda pair: (pair.method.bench, pair.method.model)).items():
        rows = [
            [
                *(side.method for side in pair.sides),
                " and ".join("unknown" if side.spent is None else f"{side.spent:,.0f}" for side in pair.sides),
                *_measured(pair.paired.difference),
                p_text(pair.paired.p),
                pair.remark,
            ]
            for pair in own
        ]
        header = ["method", "control", "tokens used", "difference", "n", "p", "equal tokens"]
        say(terminal_table(f"Against the control on {bench} with {model}", header, rows, (0, 1, 6)))


def show_findings(findings: Sequence[Finding]) -> None:
    groups = grouped(findings, lambda each: (each.statement, each.method.bench, each.method.model))
    for (name, bench, model), own in groups.items():
        sources = list(dict.fromkeys(each.claim.source for each in own if each.claim.source))
        rows = [
            [
                each.wording,
                ("" if each.claim.gain is None else signed_points(each.claim.gain))
                + (f" ({sources.index(each.claim.source) + 1})" if each.claim.source else ""),
                *_measured(each.paired.difference),
                p_text(each.adjusted_p),
                "\n".join([each.verdict, *each.remarks]),
            ]
            for each in own
        ]
        header = ["claim", "published", "measured", "n", "p", "verdict"]
        notes = [f"({number}) {source}" for number, source in enumerate(sources, 1)]
        notes.append(f"In points, with the 95% interval; p is adjusted for {plural(own[0].family, 'claim')}.")
        whose = "Your claims" if name == OWN else f"Claims of {name}"
        say(terminal_table(f"{whose} on {bench} with {model}", header, rows, (0, 5), notes))


def _measured(difference: Estimate) -> tuple[str, str]:
    value, low, high = map(signed_points, (difference.value, difference.low, difference.high))
    return f"{value} [{low}, {high}]", f"{difference.n:,}"
