"""What became of one test case."""

from dataclasses import dataclass
from typing import Literal

from harness.contracts.problems import Case

CaseStatus = Literal["passed", "failed", "crashed", "timeout", "skipped"]


@dataclass(frozen=True)
class CaseResult:
    case: Case
    status: CaseStatus
    actual: str = ""  # function: the last value returned, as Python shows it; stdio: the output
    error: str = ""
    stdout: str = ""

    @property
    def passed(self) -> bool:
        return self.status == "passed"
