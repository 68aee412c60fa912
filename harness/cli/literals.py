"""Ids, names and paths are text as typed. Hydra's grammar would read `1.10` as 1.1, and refuse `résultats (1).csv`."""

import re
from pathlib import Path
from types import NoneType
from typing import Any, get_args

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

from .presets import Presets

_TEXT_OPTIONS = {
    *("ids", "results_dir", "data_dir", "bench.tasks", "bench.base.tasks"),
    *("outputs", "name", "to", "baseline", "candidate", "markdown", "junit"),
}
_ITEM = re.compile(r"""\s*(?:('[^']*'|"[^"]*")\s*(?=[,\]]|$)|([^\[\],]+))""")
_HYDRAS_OWN = re.compile(r"\\|\$\{|^(choice|range|glob|sort|shuffle|str|int)\(|^(null|\?\?\?|)$")


def as_typed(override: str, presets: Presets) -> str:
    key, _, value = override.partition("=")
    parsed = _parsed(override)
    if parsed is None and not value.startswith(("[", "{", "'", '"')):
        return f"{key}={quoted(value)}"
    if _HYDRAS_OWN.search(value) or value.startswith("{"):
        return override
    spelled = f"{key}={_ITEM.sub(lambda item: item[1] or _spelled(item[2].strip(), value), value)}"
    # Finding an option's type imports every class, so it comes last.
    return spelled if _parsed(spelled) != parsed and _is_text(key.lstrip("+"), presets) else override


def quoted(value: str) -> str:
    return str(QuotedString(value, Quote.single).with_quotes())


def _spelled(item: str, value: str) -> str:
    """In a sweep, `null` still means no value."""
    return item if not item or (item == "null" and not value.startswith("[")) else quoted(item)


def _parsed(override: str) -> str | None:
    try:
        parsed = OverridesParser.create().parse_override(override)
    except HydraException:
        return None
    return (
        repr(list(parsed.sweep_iterator()) if parsed.is_discrete_sweep() else parsed.value())
        if (not parsed.is_sweep_override() or parsed.is_choice_sweep())
        else ""
    )


def _is_text(key: str, presets: Presets) -> bool:
    _, *options = key.split(".")
    if key in _TEXT_OPTIONS or not options or "extra" in options or key == "budget.tokens":
        return key in _TEXT_OPTIONS
    return any(_holds_text(hint) for option in options for hint in presets.annotations(option))


def _holds_text(hint: Any) -> bool:
    """`str`, `Path`, and their unions and containers. Of a mapping, the values count."""
    parts = [part for part in get_args(hint) if part not in (NoneType, ...)]
    return hint in (str, Path) or (bool(parts) and _holds_text(parts[-1]))
