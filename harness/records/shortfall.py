"""Samples that were cut off or hold no answer. Past a few, a score measures our limits and not the model."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .schema import Run, Sample

TOLERATED = 0.05


def cause_of(sample: Sample) -> str:
    """Empty for a sample that was answered, rightly or not."""
    if sample.status not in ("truncated", "no_answer"):
        return ""
    if sample.stopped_by:
        return sample.stopped_by
    if sample.status == "no_answer":
        return "no answer"
    return "thinking" if any(row.thoughts_cut for row in sample.usage) else "length"


@dataclass(frozen=True)
class Shortfall:
    count: int
    total: int
    advice: str

    @classmethod
    def of(cls, run: Run, causes: Iterable[str]) -> "Shortfall | None":
        """`causes` has one for each sample."""
        counts = Counter(causes)
        total = counts.total()
        del counts[""]
        if counts.total() <= TOLERATED * total:
            return None
        return cls(
            counts.total(), total, "; ".join(f"{n:,} {_advice(run, cause)}" for cause, n in counts.most_common())
        )

    @property
    def share(self) -> float:
        return self.count / self.total

    def __str__(self) -> str:
        return (
            f"{self.count:,} of {self.total:,} samples ({self.share:.0%}) were cut off or hold no answer: {self.advice}"
        )


def _advice(run: Run, cause: str) -> str:
    if run.traits.imported:
        return "came cut off, so generate them with a higher limit" if cause == "length" else "held none"
    return {
        "length": f"reached the limit on a reply, so raise {_limit_option(run.config.get('method', {}))}",
        "thinking": "were still thinking, so raise model.thinking_tokens or lower model.effort",
        "budget": "spent the budget, so raise budget.tokens",
        "context": "did not fit the model's context, so lower method.shots or give the model a longer context",
        "filter": "were refused by the provider's content filter",
        "no answer": "ended without one, so read them with `show`, and check method.shots and model.thinking",
    }[cause]


def _limit_option(method: dict[str, Any], prefix: str = "method.") -> str:
    if isinstance(method.get("inner"), dict):
        return _limit_option(method["inner"], f"{prefix}inner.")
    return f"{prefix}max_tokens" + f" or {prefix}trace_tokens" * ("trace_tokens" in method)
