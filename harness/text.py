"""Counts, lists and options as messages and tables word them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def signed_points(share: float) -> str:
    return f"{100 * share:+z.1f}".replace("-", "−")


def money(dollars: float) -> str:
    """To the cent, or to three digits."""
    return f"${dollars:,.{max(2, 2 - math.floor(math.log10(dollars))) if dollars > 0 else 2}f}"


def rounded(count: float) -> str:
    """To three digits."""
    return f"{float(f'{count:.3g}'):,.0f}"


def duration(seconds: float) -> str:
    unit, size = next(each for each in (("h", 3600), ("min", 60), ("s", 0)) if seconds >= 1.5 * each[1])
    amount = seconds / (size or 1)
    return f"{amount:,.{1 if amount < 10 else 0}f} {unit}"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def natural(text: str) -> list[str | int]:
    """A sort key that puts "size=8" before "size=16"."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", text))]


def dotted(nested: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested options by the names that a user types."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        flat |= dotted(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat
