"""Ids, names and paths are text as typed. Hydra's grammar would read `1.10` as 1.1, and refuse `résultats (1).csv`."""

import re
from pathlib import Path
from types import NoneType
from typing import Any, get_args

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

from ..runner.settings import GROUPS
from .presets import Presets

_TEXT_OPTIONS = {
    *("ids", "results_dir", "data_dir", "bench.tasks", "bench.base.tasks"),
    *("outputs", "name", "to", "baseline", "candidate", "markdown", "junit"),
    *("method.prompts", "method.exemplars", "requests", "runs", "labels", "benches", "models"),
}
_ITEM = re.compile(r"""\s*(?:('[^']*'|"[^"]*")\s*(?=[,\]]|$)|([^\[\],]+))""")
# What Hydra reads as text, or as a value that is spelled just so when `build` makes text of it again.
_PLAIN = re.compile(
    r"(?!(inf|nan|null|true|false)$)[a-z/][\w/.:-]*|(?-i:true|false)|0|[1-9]\d*|\d\.\d{0,2}[1-9]", re.I | re.A
)
_HYDRAS_OWN = re.compile(r"\\|\$\{|^\{|^(choice|range|glob|sort|shuffle|str|int)\(|^(null|\?\?\?|)$")


def as_typed(override: str, presets: Presets) -> str:
    key, _, value = override.partition("=")
    if _PLAIN.fullmatch(value) and key.lstrip("+") not in _TEXT_OPTIONS:
        return override
    if not value.startswith(("[", "{", "'", '"')) and not _parses(override):
        return f"{key}={quoted(value)}"
    if _HYDRAS_OWN.search(value) or not _is_text(key.lstrip("+"), value, presets):
        return override
    return f"{key}={_ITEM.sub(lambda item: item[1] or _spelled(item[2].strip(), value), value)}"


def quoted(value: str) -> str:
    return str(QuotedString(value, Quote.single).with_quotes())


def _spelled(item: str, value: str) -> str:
    """In a sweep, `null` still means no value."""
    return item if not item or (item == "null" and not value.startswith("[")) else quoted(item)


def _parses(override: str) -> bool:
    try:
        OverridesParser.create().parse_override(override)
    except HydraException:
        return False
    return True


def _is_text(key: str, value: str, presets: Presets) -> bool:
    group, *options = key.split(".")
    if key in _TEXT_OPTIONS or group not in GROUPS or not options or "extra" in options:
        return key in _TEXT_OPTIONS
    if all(_PLAIN.fullmatch(item) for item in re.split(r"[\[\],]", value) if item):
        return False  # it makes no difference, and finding an option's type imports every class
    return any(_holds_text(hint) for option in options for hint in presets.annotations(option))


def _holds_text(hint: Any) -> bool:
    """`str`, `Path`, and their unions and containers. Of a mapping, the values count."""
    parts = [part for part in get_args(hint) if part not in (NoneType, ...)]
    return hint in (str, Path) or (bool(parts) and _holds_text(parts[-1]))
