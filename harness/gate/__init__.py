"""The regression gate: does a candidate run do as well as its baseline?"""

from pathlib import Path

from ..errors import UsageError
from .baseline import Baseline
from .judging import judge
from .output import as_junit, as_markdown, as_text

__all__ = ["check"]


def check(
    baseline: Path, candidate: Path, *, tolerance: float, alpha: float, markdown: Path | None, junit: Path | None
) -> bool:
    """Print the findings, write them to the files named, and say whether the candidate passes.

    On replayed or recorded outputs every verdict must be the same. On a live model the candidate fails when its
    accuracy is lower by more than `tolerance` (0.01 is one point) and a one-sided paired test gives p <= `alpha`.
    """
    if not 0 <= tolerance < 1:
        raise UsageError(f"tolerance={tolerance} is not a share from 0 to below 1; write 0.01 for one point.")
    if not 0 < alpha < 1:
        raise UsageError(f"alpha={alpha} is not a chance between 0 and 1; 0.05 is usual.")
    findings = judge(Baseline(baseline), candidate, tolerance=tolerance, alpha=alpha)
    print(as_text(findings))
    for path, render in ((markdown, as_markdown), (junit, as_junit)):
        if path is not None:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(render(findings), encoding="utf-8")
            except OSError as error:
                raise UsageError(f"Cannot write {path} ({error.strerror}); name a file you can write.") from None
    return findings.passed
