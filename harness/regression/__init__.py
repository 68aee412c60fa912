"""The regression gate: does a candidate run do as well as its baseline?"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ..errors import UsageError
from .baseline import Baseline
from .output import as_junit, as_markdown, as_text
from .rules import judge


@dataclass(frozen=True)
class Gate:
    """The options are explained in conf/check.yaml."""

    tolerance: Annotated[float, Field(ge=0, lt=1)]
    alpha: Annotated[float, Field(gt=0, lt=1)]
    markdown: Path | None
    junit: Path | None

    def passes(self, baseline: Baseline, candidate: Path) -> bool:
        """Prints the findings, and writes them to the files named."""
        findings = judge(baseline, candidate, tolerance=self.tolerance, alpha=self.alpha)
        print(as_text(findings))
        for path, render in ((self.markdown, as_markdown), (self.junit, as_junit)):
            if path is not None:
                try:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(render(findings), encoding="utf-8")
                except OSError as error:
                    raise UsageError(f"Cannot write {path} ({error.strerror}); name a file you can write.") from None
        return findings.passed
