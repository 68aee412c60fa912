"""Pairs a method that spends many tokens with plain sampling that may spend as many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..contracts.traits import Traits
from ..records.schema import Run
from ..records.statistics import Paired
from .measured import Measured

ALIKE = 1.1  # the largest ratio of two allowances that count as equal


@dataclass(frozen=True)
class Controlled:
    method: Measured
    control: Measured
    paired: Paired

    @property
    def sides(self) -> tuple[Measured, Measured]:
        return self.method, self.control

    @property
    def is_fair(self) -> bool:
        return _gap(self.method, self.control) <= math.log(ALIKE)

    @property
    def remark(self) -> str:
        ours, theirs = self.method.allowance, self.control.allowance
        if not ours or not theirs:
            return "unknown: the back end counts no tokens"
        return "yes" if self.is_fair else f"no: the control may use {theirs / ours:.0%} as many; run with control=true"


def with_controls(results: Sequence[Measured]) -> list[Controlled]:
    return [found for each in results if (found := control_of(each, results))]


def control_of(method: Measured, results: Sequence[Measured]) -> Controlled | None:
    """The nearest in tokens. Among equals, the one that asks most as the method does, and then the latest."""
    own = method.run.config.get("method", {})

    def distance(control: Measured) -> tuple[float, int, float, float]:
        inner, gap = control.run.config.get("method", {}).get("inner", {}), _gap(method, control)
        differing = sum(inner[key] != own[key] for key in inner.keys() & own.keys())
        return max(gap, math.log(ALIKE)), differing, gap, -control.run.opened

    controls = [each for each in results if each.meets(method) and _is_control(each.run, method.run.traits)]
    for control in sorted(controls, key=distance):
        if paired := method.against(control):
            return Controlled(method, control, paired)
    return None


def _is_control(run: Run, wanted: Traits) -> bool:
    inner = run.config.get("changes", {}).get("method", {}).get("inner", wanted.control_inner)
    return run.method == wanted.control and wanted.control_inner in ("", inner.partition("/")[0])


def _gap(first: Measured, second: Measured) -> float:
    return abs(math.log(first.allowance / second.allowance)) if first.allowance and second.allowance else math.inf
